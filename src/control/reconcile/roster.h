#pragma once

#include <vector>

#include "control/state/cluster.h"

namespace berth {

/// A snapshot of one deployment's pods, grouped by their role. It does not follow later changes.
struct Roster {
  Roster(const Cluster& cluster, const DeploymentEntry& deployment);

  /// The *holder* of each replica, in order of replica: the one pod that stands for it, whether pending, active or
  /// finished for good.
  std::vector<const Pod*> holders;
  /// The new pods of moves whose old pod is still the holder.
  std::vector<const Pod*> incoming;
  /// The finished pods that are kept only as history, oldest first.
  std::vector<const Pod*> finished;
  int stopping = 0;
  /// The new pod of every unfinished move, oldest first. It is a holder if its old pod was stopped first.
  std::vector<PodId> arriving;

  /// Null where the deployment has no such replica.
  [[nodiscard]] const Pod* holder(int replica) const;
};

}  // namespace berth
