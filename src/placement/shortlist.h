#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "placement/cells.h"
#include "placement/rank.h"

namespace berth {

/// The best few nodes of each cell, in one array. Call `offer` for each node, then `close`, and then read `best`.
class Shortlist {
 public:
  /// Keeps at least the `wanted` best of each cell. Only `nodes` may be offered, each once.
  Shortlist(const Cells& cells, const NodeSet& nodes, std::size_t wanted);

  void offer(Cells::Id cell, const Merit& merit) {
    List& list = lists_[cell];
    if (list.bar != kNoBar && !merit.beats(bars_[list.bar])) return;
    merits_[list.first + list.size++] = merit;
    if (list.size == 2 * wanted_) cut(list);
  }
  /// A merit that a node must beat to be kept in any cell; null until every cell is full. It may be too low, never too
  /// high.
  [[nodiscard]] const Merit* lowest_bar() const { return lowest_bar_ ? &*lowest_bar_ : nullptr; }
  /// Makes each cell a heap.
  void close();

  /// Null where the cell has no node.
  [[nodiscard]] const Merit* best(Cells::Id cell) const {
    return lists_[cell].size == 0 ? nullptr : &merits_[lists_[cell].first];
  }
  /// Gives the cell's best node a new merit, or takes it out.
  void replace_best(Cells::Id cell, const std::optional<Merit>& merit);
  /// Returns a node that `replace_best` took out.
  void put_back(Cells::Id cell, const Merit& merit);
  /// Whether a node that was not kept might by now be the best of its cell. If so, the fleet must be scanned again.
  [[nodiscard]] bool ran_short() const { return ran_short_; }

 private:
  static constexpr std::uint32_t kNoBar = UINT32_MAX;

  struct List {
    std::uint32_t first = 0;
    std::uint32_t size = 0;
    /// Its place in `bars_`, once nodes have been left out. All of those lose to the bar.
    std::uint32_t bar = kNoBar;
  };

  void cut(List& list);

  std::size_t wanted_;
  std::vector<List> lists_;
  std::vector<Merit> merits_;
  std::vector<Merit> bars_;
  /// The cells that have nodes.
  std::size_t occupied_cells_ = 0;
  std::size_t cuts_ = 0;
  std::optional<Merit> lowest_bar_;
  bool ran_short_ = false;
};

}  // namespace berth
