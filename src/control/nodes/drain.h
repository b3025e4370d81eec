#pragma once

#include <optional>
#include <string>
#include <vector>

#include "control/reconcile/destination.h"
#include "model/result.h"

namespace berth {

/// Cordons the node and has its pods moved. What is stopped at the deadline becomes pending.
/// Returns where each pod would go as things stand, or why it cannot.
std::vector<PlannedMove> drain(Cluster& cluster, const NodeEntry& node, const DrainOptions& options);

/// Stops a pod of a draining node ahead of its replacement, which is pending until it fits.
void force_off(Cluster& cluster, const Pod& pod);

/// Stops what must be stopped on a draining node, and ends the drain once it is empty.
void advance_drain(Cluster& cluster, const std::string& name);

/// Drains the node and then forgets it. With `force` it is forgotten at once, and its volumes with it.
Result<std::vector<PlannedMove>> remove_node(Cluster& cluster, const NodeEntry& node, bool force);

}  // namespace berth
