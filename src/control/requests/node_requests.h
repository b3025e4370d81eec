#pragma once

#include <string>

#include "control/reconcile/destination.h"
#include "control/state/cluster.h"
#include "model/result.h"

// What users ask of nodes, of single pods and of the configuration. A request that fails changes nothing.
namespace berth {

[[nodiscard]] Result<NodeEntry*> require_node(Cluster& cluster, const std::string& name);
/// By its id, or the start of it.
[[nodiscard]] Result<const Pod*> require_pod(const Cluster& cluster, const std::string& name);

/// A drain goes on. With `keep_pods` it ends, and the pods that are left stay.
void cordon(Cluster& cluster, const NodeEntry& node, bool keep_pods = false);
/// Also ends a drain or a removal.
void uncordon(Cluster& cluster, const NodeEntry& node);
/// An empty value removes the label.
void relabel(Cluster& cluster, const NodeEntry& node, const Labels& labels);

/// Moves the pod to `target` or, where that is empty, to the best other node.
Result<PlannedMove> migrate(Cluster& cluster, const Pod& pod, const std::string& target, bool discard_volumes);

Result<> change_settings(Cluster& cluster, const Settings& settings);
/// Applies what has changed in the configuration file since it was last read.
Result<> read_config(Cluster& cluster, const Settings& file);

}  // namespace berth
