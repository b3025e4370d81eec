#pragma once

#include <map>
#include <set>
#include <string>

#include "control/state/cluster.h"

namespace berth {

/// Who asked for the rebalancing. The timer is the more cautious.
enum class RebalanceTrigger { Timer, Request };

/// Which pods rebalancing may move, and which nodes it must keep them off.
class MoveLimits {
 public:
  MoveLimits(Cluster& cluster, RebalanceTrigger trigger);

  [[nodiscard]] RebalanceTrigger trigger() const { return trigger_; }
  [[nodiscard]] bool may_move(const Pod& pod) const;
  /// The nodes on which the pod's replica has lately crashed and, for the timer, those on which a move of its
  /// deployment was lately given up.
  [[nodiscard]] NodeSet avoided_by(const Pod& pod) const;
  /// Whether some limit will lapse with time alone, so that a later rebalancing might find a move that this one cannot.
  [[nodiscard]] bool some_will_lapse() const { return some_will_lapse_; }

 private:
  void add_limits_of(const Pod& pod);

  const Cluster& cluster_;
  RebalanceTrigger trigger_;
  bool some_will_lapse_ = false;
  /// The deployments whose budget has no room for a move.
  std::set<std::string> out_of_budget_;
  /// By deployment, the nodes on which a move was lately given up.
  std::map<std::string, NodeSet> failed_targets_;
};

}  // namespace berth
