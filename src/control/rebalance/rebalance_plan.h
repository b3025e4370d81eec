#pragma once

#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "control/rebalance/move_limits.h"
#include "control/rebalance/projected_load.h"
#include "control/reconcile/destination.h"

namespace berth {

/// A running pod that rebalancing may move.
struct MovablePod {
  const Pod* pod;
  /// Where the plan has it so far: its own node, or the target of the move that was planned for it.
  NodeId node;
  /// See `load_of`.
  Resources load;
};

/// The moves of one rebalancing. Each is planned in the cluster as soon as it is chosen, so that later choices see the
/// room that it takes. The moves start when their deployments are next reconciled.
class RebalancePlan {
 public:
  struct Savepoint {
    Cluster::Savepoint cluster;
    std::size_t steps;
  };

  RebalancePlan(Cluster& cluster, RebalanceTrigger trigger)
      : cluster_(cluster), first_planned_(cluster.header().serial + 1), limits_(cluster, trigger), load_(cluster) {}

  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  [[nodiscard]] const MoveLimits& limits() const { return limits_; }
  [[nodiscard]] const ProjectedLoad& load() const { return load_; }
  /// No move may take a node's utilisation above this.
  [[nodiscard]] double highest_utilisation() const {
    const SchedulingConfig& config = cluster_.config().scheduling;
    return config.strategy.packs() ? std::numeric_limits<double>::infinity()
                                   : config.rebalance_threshold + kRoundingError;
  }
  /// With the planned moves counted in. It is valid until the next call, or the next `move` or `roll_back`.
  [[nodiscard]] PlacementView& view_of(const std::string& deployment);

  [[nodiscard]] std::vector<MovablePod> movable_on(NodeId node) const {
    return movable_among(cluster_.node(node).pods);
  }
  [[nodiscard]] std::vector<MovablePod> movable_of(const DeploymentEntry& deployment) const {
    return movable_among(deployment.pods);
  }

  /// Moving a pod again changes the move that was planned for it.
  void move(const MovablePod& movable, NodeId to, const std::string& why);
  /// How many times `move` was called.
  [[nodiscard]] std::size_t steps() const { return steps_.size(); }
  [[nodiscard]] Savepoint savepoint() { return {cluster_.savepoint(), steps_.size()}; }
  void roll_back(const Savepoint& savepoint);
  /// Notes an event for each move, and returns the moves.
  std::vector<PlannedMove> announce();

 private:
  struct Step {
    MovablePod movable;
    NodeId to;
    std::string why;
  };

  [[nodiscard]] std::optional<MovablePod> as_movable(const Pod& pod) const;

  template <class Ids>
  [[nodiscard]] std::vector<MovablePod> movable_among(const Ids& ids) const {
    std::vector<MovablePod> found;
    for (const PodId id : ids) {
      if (auto movable = as_movable(cluster_.pod(id))) found.push_back(std::move(*movable));
    }
    return found;
  }

  Cluster& cluster_;
  /// Pods from this id on are the new pods of this plan's moves.
  PodId first_planned_;
  MoveLimits limits_;
  ProjectedLoad load_;
  std::vector<Step> steps_;
  std::map<std::string, std::unique_ptr<PlacementView>> views_;
};

}  // namespace berth
