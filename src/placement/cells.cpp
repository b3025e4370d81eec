#include "placement/cells.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace berth {

Cells::Cells(const Ranking& ranking) {
  const auto use = [&](const LabelColumn* label) {
    if (std::ranges::find(labels_, label) == labels_.end()) labels_.push_back(label);
  };
  for (const SpreadTally& spread : ranking.spreads()) use(&spread.column());
  for (const Ranking::Cap& cap : ranking.caps()) use(cap.column);
  if (labels_.empty()) return;
  std::ranges::stable_sort(labels_, {}, &LabelColumn::size);
  size_ = labels_.front()->size();
  if (labels_.size() == 1) return;

  std::vector<NodeId> nodes(ranking.fleet().size());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::vector<std::uint32_t> starts;
  // The label with the fewest values is sorted by last, so that the many cells which share one of them lie together.
  for (const LabelColumn* label : std::views::reverse(labels_))
    nodes = sorted_by_value(nodes, label->size(), starts, [&](NodeId node) { return label->of(node); });
  by_node_.resize(nodes.size());
  Id cell = 0;
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    const auto differs = [&](const LabelColumn* label) { return label->of(nodes[i]) != label->of(nodes[i - 1]); };
    by_node_[nodes[i]] = std::ranges::any_of(std::views::reverse(labels_), differs) ? ++cell : cell;
  }
  size_ = cell + 1;
}

}  // namespace berth
