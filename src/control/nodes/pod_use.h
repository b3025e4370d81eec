#pragma once

#include "control/state/cluster.h"
#include "model/protocol.h"

// The use of each pod, as agents measure it. It is never stored.
namespace berth {

void take_pod_use(Cluster& cluster, const NodeEntry& node, const Heartbeat& heartbeat);

/// Null unless the pod is live, its node is ready, and that node's last heartbeat listed it. It is valid until the next
/// heartbeat.
[[nodiscard]] const MeasuredUse* measured_use(const Cluster& cluster, const Pod& pod);

/// Puts the pods that use the most CPU first, and those that are not measured last.
void sort_by_cpu_use(const Cluster& cluster, std::vector<PodId>& pods);

}  // namespace berth
