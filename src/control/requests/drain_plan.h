#pragma once

#include <vector>

#include "control/reconcile/destination.h"

namespace berth {

/// Where each pod of a draining node would go now, or why it cannot. It leaves the cluster as it was.
[[nodiscard]] std::vector<PlannedMove> plan_drain(Cluster& cluster, const NodeEntry& node);

}  // namespace berth
