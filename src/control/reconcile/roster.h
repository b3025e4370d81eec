#pragma once

#include <vector>

#include "control/state/cluster.h"

namespace berth {

/// The *holder* of a replica is the one pod that stands for it, whether pending, active or finished for good.
[[nodiscard]] inline bool is_holder(const Pod& pod) {
  return pod.state != PodState::Stopping && (!pod.finished() || pod.conclusive) && pod.replaces == 0;
}

/// A snapshot of one deployment's pods, grouped by their role, in which the steady ones and the backlog are only
/// counted. So it costs little however large the deployment is. It does not follow later changes.
struct ShortRoster {
  ShortRoster(const Cluster& cluster, const DeploymentEntry& deployment);

  /// In order of replica.
  std::vector<const Pod*> unsteady_holders;
  std::size_t steady_holders = 0;
  std::size_t backlog = 0;
  /// The new pods of moves whose old pod is still the holder.
  std::vector<const Pod*> incoming;
  /// The finished pods that are kept only as history, oldest first.
  std::vector<const Pod*> finished;
  int stopping = 0;
  /// The new pod of every unfinished move, oldest first. It is a holder if its old pod was stopped first.
  std::vector<PodId> arriving;

  [[nodiscard]] std::size_t count_of_holders() const { return steady_holders + backlog + unsteady_holders.size(); }
  /// Null where the replica's holder is not among `unsteady_holders`.
  [[nodiscard]] const Pod* unsteady_holder(int replica) const;
};

/// The same with every holder listed.
struct Roster : ShortRoster {
  Roster(const Cluster& cluster, const DeploymentEntry& deployment);

  /// All of them, in order of replica.
  std::vector<const Pod*> holders;

  /// Null where the deployment has no such replica.
  [[nodiscard]] const Pod* holder(int replica) const;
};

/// The unsteady holders that are pending, and the backlog; in order of replica.
[[nodiscard]] std::vector<const Pod*> pending_holders(const Cluster& cluster, const DeploymentEntry& deployment,
                                                      const ShortRoster& roster);

}  // namespace berth
