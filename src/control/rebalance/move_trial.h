#pragma once

#include <optional>

#include "control/rebalance/rebalance_plan.h"

namespace berth {

/// Ranks nodes for one pod as if it had left its place, to see where it could move.
/// Neither the plan nor the cluster may change while it exists.
class MoveTrial {
 public:
  MoveTrial(RebalancePlan& plan, const MovablePod& movable);

  [[nodiscard]] Ranking& ranking() { return view_.ranking(); }
  /// The rank of the node that the plan has it on.
  [[nodiscard]] const Rank& here() const { return here_; }
  /// The node's rank, if the pod may move there: it fits, suits the deployment's rules no worse, and stays within the
  /// rebalancing threshold.
  [[nodiscard]] std::optional<Rank> rank_if_allowed(NodeId node);

 private:
  RebalancePlan& plan_;
  const MovablePod& movable_;
  PlacementView& view_;
  PlacementView::Without without_pod_;
  NodeSet avoided_;
  Rank here_;
};

}  // namespace berth
