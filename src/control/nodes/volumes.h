#pragma once

#include <string>

#include "control/state/cluster.h"
#include "model/protocol.h"

namespace berth {

/// Brings the node's volumes up to date with those that its agent reports.
void take_volumes(Cluster& cluster, const NodeEntry& node, const Report& report);

/// A warning for each reported volume whose id this cluster has given to another volume. Such data comes from another
/// cluster, and is neither used nor deleted.
[[nodiscard]] std::vector<std::string> foreign_volume_warnings(const Cluster& cluster, const Report& report,
                                                               const NodeEntry& node);
/// Has every volume of the deployment deleted, once no pod uses it.
void delete_volumes(Cluster& cluster, const std::string& deployment);

}  // namespace berth
