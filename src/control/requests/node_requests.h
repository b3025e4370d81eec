#pragma once

#include <string>

#include "control/reconcile/destination.h"
#include "control/state/cluster.h"
#include "model/result.h"

// What users ask of nodes. A request that fails changes nothing.
namespace berth {

/// Keeps new pods off the node. A drain that is under way continues, unless `keep_pods` ends it.
void cordon(Cluster& cluster, const NodeEntry& node, bool keep_pods = false);
/// Also ends a drain or a removal.
void uncordon(Cluster& cluster, const NodeEntry& node);
/// An empty value removes the label.
void relabel(Cluster& cluster, const NodeEntry& node, const Labels& labels);

/// Cordons the node and has its pods moved. What is stopped at the deadline becomes pending.
/// It settles, and returns where each pod goes, or why it cannot.
std::vector<PlannedMove> drain(Cluster& cluster, const NodeEntry& node, const DrainOptions& options);
/// Drains the node and then removes it. With `force` it is removed at once, and its volumes with it.
Result<std::vector<PlannedMove>> remove_node(Cluster& cluster, const NodeEntry& node, bool force);

}  // namespace berth
