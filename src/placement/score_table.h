#pragma once

#include <array>
#include <vector>

#include "model/strategy.h"
#include "placement/kernel.h"
#include "placement/node_set.h"
#include "placement/occupancy.h"

namespace berth {

/// The columns from which one strategy's resource score is made, for any request.
/// It also knows the best that each block could score, so that most blocks need not be scored at all.
class ScoreTable {
 public:
  explicit ScoreTable(const Strategy& strategy) : strategy_(strategy) {}

  [[nodiscard]] const Strategy& strategy() const { return strategy_; }

  void resize(std::size_t blocks);
  /// To be called whenever anything about the node changes, its place in `order` included.
  void update(NodeId node, const Occupancy& occupancy);
  void update_capacity(NodeId node, const Occupancy& occupancy);
  void invalidate_bounds();

  /// Fills in the base and the costs.
  void price(const Resources& request, Probe& probe) const;
  /// A probe with one entry for each block, whose score and order no node of that block can beat.
  [[nodiscard]] Probe bounds(const Resources& request, const double* order, const Kernel& kernel);

 private:
  struct Columns {
    std::vector<double> base;
    /// Empty for a dimension that costs nothing.
    std::array<std::vector<double>, kDimensions.size()> cost;
  };

  [[nodiscard]] bool charges(Dimension d) const {
    return strategy_.scores_after_placing() && strategy_.weights[d] != 0;
  }
  void price(const Columns& columns, const Resources& request, Probe& probe) const;

  Strategy strategy_;
  Columns nodes_;
  Columns blocks_;
  std::vector<double> least_order_;
  /// The blocks whose bounds are out of date.
  NodeSet stale_;
};

}  // namespace berth
