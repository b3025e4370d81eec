#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "placement/cells.h"
#include "placement/rank.h"

namespace berth {

/// The best few nodes of each cell, side by side in one array.
class Shortlist {
 public:
  /// Keeps at least the `wanted` best of each cell. Only `nodes` may be offered, each once.
  Shortlist(const Cells& cells, const NodeSet& nodes, std::size_t wanted);

  void offer(Cells::Id cell, const Merit& merit) {
    List& list = lists_[cell];
    if (list.barred && !merit.beats(list.bar)) return;
    merits_[list.first + list.size++] = merit;
    if (list.size == 2 * wanted_) cut(list);
  }
  /// What a node of the cell must beat to get in, once there is such a thing.
  [[nodiscard]] const Merit* bar(Cells::Id cell) const { return lists_[cell].barred ? &lists_[cell].bar : nullptr; }
  /// The lowest bar of any cell, once every cell has one. It may be out of date, and so too low.
  [[nodiscard]] const Merit* lowest_bar() const { return lowest_bar_ ? &*lowest_bar_ : nullptr; }
  [[nodiscard]] std::span<Merit> of(Cells::Id cell) { return {merits_.get() + lists_[cell].first, lists_[cell].size}; }

 private:
  struct List {
    std::uint32_t first = 0;
    std::uint32_t size = 0;
    bool barred = false;
    Merit bar;
  };

  void cut(List& list);

  std::size_t wanted_;
  std::vector<List> lists_;
  std::unique_ptr<Merit[]> merits_;
  /// The cells that have nodes and no bar yet.
  std::size_t unbarred_ = 0;
  std::size_t cuts_ = 0;
  std::optional<Merit> lowest_bar_;
};

/// The one pass over the fleet: of the nodes that have room and are not `excluded`, the `wanted` best of each cell.
[[nodiscard]] Shortlist scan(const Ranking& ranking, const Cells& cells, std::size_t wanted, const NodeSet& excluded);

}  // namespace berth
