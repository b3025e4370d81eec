#pragma once

#include <string>
#include <vector>

#include "control/reconcile/destination.h"

namespace berth {

/// For a node whose drain has just begun: settles the cluster, and returns what becomes of each pod that was on it.
/// What has already happened to a pod is read from the records, so that a plan cannot contradict it. For the pods that
/// wait their turn it gives the node that each would go to now. The node may be erased, if it is being removed.
std::vector<PlannedMove> settle_and_plan_drain(Cluster& cluster, const NodeEntry& node);

}  // namespace berth
