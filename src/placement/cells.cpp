#include "placement/cells.h"

#include <algorithm>
#include <unordered_map>

namespace berth {

Cells::Cells(const Ranking& ranking) {
  const auto use = [&](const LabelColumn* label) {
    if (std::ranges::find(labels_, label) == labels_.end()) labels_.push_back(label);
  };
  for (const SpreadTally& spread : ranking.spreads()) use(&spread.column());
  for (const Ranking::Cap& cap : ranking.caps()) use(cap.column);
  if (labels_.empty()) return;
  size_ = labels_.front()->size();
  if (labels_.size() == 1) return;

  by_node_.resize(ranking.fleet().size());
  std::unordered_map<std::uint64_t, Id> refined;
  for (const LabelColumn* label : labels_) {
    refined.clear();
    for (NodeId node = 0; node < by_node_.size(); ++node) {
      const std::uint64_t pair = std::uint64_t{by_node_[node]} * label->size() + label->of(node);
      by_node_[node] = refined.try_emplace(pair, static_cast<Id>(refined.size())).first->second;
    }
  }
  size_ = refined.size();
}

}  // namespace berth
