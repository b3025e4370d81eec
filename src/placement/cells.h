#pragma once

#include <cstdint>
#include <numeric>
#include <ranges>
#include <vector>

#include "placement/ranking.h"

namespace berth {

/// A counting sort, which keeps the order of equals. `starts` gets the place of each of the `values`, and the end.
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

/// Groups the nodes by their values in every spread and every shared cap.
/// Placing a pod moves all the nodes of a cell up or down together, so their order among themselves stands.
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
