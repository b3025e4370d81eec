#pragma once

#include <vector>

#include "control/state/cluster.h"
#include "model/result.h"

namespace berth {

/// The versions that its history lists, oldest first.
[[nodiscard]] std::vector<int> listed_versions(const Deployment& deployment);

/// Returns to a listed version. One that has not completed, or that a rollback has left, is deployed as a new version,
/// so that it is watched as any update is.
Result<> roll_back_to(Cluster& cluster, const Deployment& deployment, int version);

}  // namespace berth
