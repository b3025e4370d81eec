#pragma once

#include <map>
#include <string>

#include "control/state/cluster.h"

namespace berth {

/// The active pods that pool, datacenters, constraints, a required node, a NoExecute taint or `max_per` forbid where
/// they are, each with the reason. Of pods that exceed a cap together, those with the highest replica numbers are the
/// ones.
[[nodiscard]] std::map<PodId, std::string> forbidden_pods(Cluster& cluster, const DeploymentEntry& entry);

}  // namespace berth
