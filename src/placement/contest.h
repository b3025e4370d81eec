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

/// Turns a merit round, so that the worst node beats the others.
[[nodiscard]] inline Merit reversed(const Merit& merit) {
  return {-merit.lead,
          static_cast<std::int16_t>(-merit.affinity),
          static_cast<std::int16_t>(-merit.marks),
          -merit.score,
          -merit.order,
          merit.node};
}

/// Knows which cell has the best node, while pods come and go. What it is made from must outlive it.
class Contest {
 public:
  virtual ~Contest() = default;

  [[nodiscard]] virtual std::optional<Cells::Id> first() = 0;
  /// The cell has another best node, or none.
  virtual void replace(Cells::Id cell) = 0;
  /// The same, after the ranking has counted a pod onto or off the node, which is of that cell.
  virtual void count(Cells::Id cell, NodeId node) = 0;
};

/// A step costs the logarithm of the cells where one label makes them, and else a comparison of every cell.
[[nodiscard]] std::unique_ptr<Contest> make_knockout(const Ranking& ranking, const Cells& cells,
                                                     const Shortlist& shortlist, Seeks seeks);

/// For several labels, where a pod moves many cells at once: a step reads one number for each cell.
/// Null where the rule scores are too fine for that.
[[nodiscard]] std::unique_ptr<Contest> make_ladder(const Ranking& ranking, const Cells& cells,
                                                   const Shortlist& shortlist, Seeks seeks);

}  // namespace berth
