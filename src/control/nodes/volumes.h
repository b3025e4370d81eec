#pragma once

#include <string>

#include "control/state/cluster.h"
#include "model/protocol.h"

namespace berth {

/// Brings the node's volumes up to date with those that its agent reports.
void take_volumes(Cluster& cluster, const NodeEntry& node, const Report& report);

/// Has every volume of the deployment deleted, once no pod uses it.
void delete_volumes(Cluster& cluster, const std::string& deployment);

}  // namespace berth
