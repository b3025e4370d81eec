#pragma once

#include "control/state/cluster.h"
#include "model/protocol.h"

namespace berth {

/// Brings the node's pods up to date with what its agent reports of them.
void take_statuses(Cluster& cluster, const NodeEntry& node, const Report& report);

}  // namespace berth
