#pragma once

#include <array>
#include <optional>

#include "control/state/cluster.h"

// What users are told of a cluster, worked out from its records.
namespace berth {

struct StateCounts {
  /// By NodeStatus, and by PodState.
  std::array<int, kNames<NodeStatus>.size()> nodes{};
  std::array<int, kNames<PodState>.size()> pods{};
};

[[nodiscard]] StateCounts count_states(Cluster& cluster);

/// How far a deployment is from what it wants, in replicas.
struct Progress {
  /// For a system deployment, one for each node that should have a pod.
  int replicas = 0;
  int running = 0;
  int healthy = 0;
  int pending = 0;
  /// Those that have the version that was last deployed.
  int updated = 0;
  /// More than `replicas` for a batch that was scaled down after they had.
  int succeeded = 0;
  int failed = 0;
  /// With three crashes in a row or more.
  int crashing = 0;
  int moving = 0;
  /// The first pending pod for which no room is held, else any pending pod; null where none is pending.
  const Pod* first_pending = nullptr;
  /// The pending replicas that have neither room held nor a pod to wait for.
  int unplaced = 0;
  /// The pending replicas that wait for others to finish, because of `parallelism`. They are not `unplaced`.
  int queued = 0;
  /// The replicas that have a pod on a node, or have finished on one.
  int placed = 0;
};

[[nodiscard]] Progress progress_of(const Cluster& cluster, const DeploymentEntry& deployment);

/// The warnings about a deployment's rules. `single` mode follows no rules, and so has none.
[[nodiscard]] std::vector<std::string> rule_warnings(Cluster& cluster, const Spec& spec);

/// Its active pods, for each node that has any.
[[nodiscard]] std::map<std::string, int> pods_by_node(const Cluster& cluster, const DeploymentEntry& deployment);

/// What the pods on the node have reserved. Room that is held counts once the pods that are making way have gone.
[[nodiscard]] Resources reserved_on(const Cluster& cluster, const NodeEntry& node);
[[nodiscard]] int live_pods_on(const Cluster& cluster, const NodeEntry& node);
[[nodiscard]] double utilisation_of(const Cluster& cluster, const NodeEntry& node);

/// Where the rule would put the pod's replica now, were the pod not there.
[[nodiscard]] std::optional<Explanation> rank_afresh(Cluster& cluster, const Pod& pod);

}  // namespace berth
