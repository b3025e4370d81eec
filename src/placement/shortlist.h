#pragma once

#include <cstdint>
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
  [[nodiscard]] std::span<Merit> of(Cells::Id cell) { return {merits_.data() + lists_[cell].first, lists_[cell].size}; }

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
  std::vector<Merit> merits_;
};

/// The one pass over the fleet: of the nodes that have room and are not `excluded`, the `wanted` best of each cell.
[[nodiscard]] Shortlist scan(const Ranking& ranking, const Cells& cells, std::size_t wanted, const NodeSet& excluded);

}  // namespace berth
