#pragma once

#include <string>

#include "control/state/cluster.h"

// Why a pod that runs is not ready, and why an update does not move on.
namespace berth {

/// The check that a running pod has yet to pass, with its last answer; or empty.
[[nodiscard]] std::string why_not_ready(const Cluster& cluster, const Pod& pod);

/// The reason of a pod that is not pending, as users see it: `why_not_ready`, and then what its agent reports.
[[nodiscard]] std::string reason_with_readiness(const Cluster& cluster, const Pod& pod);

/// What keeps the deployment's new version, or a move, from going on; or empty.
[[nodiscard]] std::string what_holds_up(Cluster& cluster, const DeploymentEntry& deployment);

}  // namespace berth
