#pragma once

#include <cstdint>
#include <vector>

#include "placement/ranking.h"

namespace berth {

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
  /// The labels that make the cells, the one with the fewest values first. Cells are numbered in the order of their
  /// values of the first, then of the second, and so on.
  [[nodiscard]] const std::vector<const LabelColumn*>& labels() const { return labels_; }

 private:
  std::vector<const LabelColumn*> labels_;
  /// Empty while one label's values serve as the cells.
  std::vector<Id> by_node_;
  std::size_t size_ = 1;
};

}  // namespace berth
