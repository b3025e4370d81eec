#pragma once

#include <map>
#include <string>

#include "control/state/cluster.h"

namespace berth {

/// Where a deployment's replicas would go if all were placed afresh.
struct Preview {
  struct Pods {
    int now = 0;
    int then = 0;
  };

  /// By node, for those that have or would have any.
  std::map<std::string, Pods> nodes;
  int pending = 0;
  /// Why, where any would be.
  std::string message;
};

/// Leaves the cluster as it found it. Volumes bind no replica here.
[[nodiscard]] Preview preview(Cluster& cluster, const DeploymentEntry& deployment, const Strategy& strategy);

}  // namespace berth
