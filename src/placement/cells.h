#pragma once

#include <cstdint>
#include <numeric>
#include <ranges>
#include <vector>

#include "placement/ranking.h"

namespace berth {

/// A stable counting sort by `value_of(item)`, which is below `values`. The items with value `v` end up from position
/// `starts[v]` to just before `starts[v + 1]`.
template <class ValueOf>
[[nodiscard]] std::vector<std::uint32_t> sorted_by_value(const std::vector<std::uint32_t>& items, std::size_t values,
                                                         std::vector<std::uint32_t>& starts, ValueOf value_of) {
  starts.assign(values + 1, 0);
  for (const std::uint32_t item : items) ++starts[value_of(item)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> sorted(items.size());
  for (const std::uint32_t item : std::views::reverse(items)) sorted[--starts[value_of(item)]] = item;
  return sorted;
}

/// Groups the nodes into cells: nodes that have the same value for every label of a spread or a `max_per` cap.
/// Placing a pod changes the rule score of all the nodes of a cell equally, so their order within the cell is kept.
class Cells {
 public:
  using Id = std::uint32_t;

  explicit Cells(const Ranking& ranking);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Id of(NodeId node) const {
    if (labels_.empty()) return 0;
    return by_node_.empty() ? labels_.front()->of(node) : by_node_[node];
  }
  /// The labels that make the cells.
  [[nodiscard]] const std::vector<const LabelColumn*>& labels() const { return labels_; }

 private:
  std::vector<const LabelColumn*> labels_;
  /// Empty while one label's values serve as the cells.
  std::vector<Id> by_node_;
  std::size_t size_ = 1;
};

}  // namespace berth
