#pragma once

#include <memory>
#include <optional>

#include "placement/shortlist.h"

namespace berth {

enum class Seeks {
  /// Where a pod should go. Cells that a cap or `max_skew` rules out take no part.
  Best,
  /// Where a pod should leave. Merits must be `reversed`.
  Worst,
};

/// Tracks which cell holds the best node as pods are placed or removed. Its ranking, cells and shortlist must outlive
/// it.
class Contest {
 public:
  virtual ~Contest() = default;

  [[nodiscard]] virtual std::optional<Cells::Id> first() = 0;
  /// To be called when the cell's best node in the shortlist has changed, or the cell has run out of nodes.
  virtual void replace(Cells::Id cell) = 0;
  /// To be called in place of `replace` when the ranking has also counted a pod onto or off `node`, of that cell.
  virtual void count(Cells::Id cell, NodeId node) = 0;
};

/// A tournament tree. An update takes logarithmic time where one label defines the cells, and linear time otherwise.
[[nodiscard]] std::unique_ptr<Contest> make_knockout(const Ranking& ranking, const Cells& cells,
                                                     const Shortlist& shortlist, Seeks seeks);

/// A sorted list with one integer key for each cell. It suits cells of several labels, where one pod changes the rule
/// scores of many cells. Returns null where the rule scores do not fit in such a key.
[[nodiscard]] std::unique_ptr<Contest> make_ladder(const Ranking& ranking, const Cells& cells,
                                                   const Shortlist& shortlist, Seeks seeks);

}  // namespace berth
