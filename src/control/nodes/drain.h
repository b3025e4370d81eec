#pragma once

#include <string>

#include "control/state/cluster.h"

namespace berth {

/// Whether it is a batch whose pods a drain stops at once, to run again elsewhere, and does not wait for.
[[nodiscard]] bool yields_to_drains(const Spec& spec);

/// Stops what must be stopped on a draining node, and ends the drain once the node is empty.
/// The moves of its other pods are started by reconciling their deployments.
void advance_drain(Cluster& cluster, const std::string& name);
/// Erases the node and its volumes. Any pods that it still has are failed and placed again.
void forget_node(Cluster& cluster, const NodeEntry& node);

}  // namespace berth
