#pragma once

#include <vector>

#include "control/state/cluster.h"

namespace berth {

/// The pods of one deployment, sorted by the part that they play. It does not follow later changes.
struct Roster {
  Roster(const Cluster& cluster, const DeploymentEntry& deployment);

  /// The one pod that stands for each replica, by replica: pending, active or conclusive.
  std::vector<const Pod*> holders;
  /// The new pods of moves whose old pod is still the holder.
  std::vector<const Pod*> incoming;
  /// Finished and not conclusive, oldest first.
  std::vector<const Pod*> finished;
  int stopping = 0;
  /// Those of the holders and the incoming that are the new pod of a move, oldest first.
  std::vector<PodId> arriving;

  /// Null where the deployment has no such replica.
  [[nodiscard]] const Pod* holder(int replica) const;
};

}  // namespace berth
