#pragma once

#include "control/state/cluster.h"

namespace berth {

/// Gives a deployment that has ports an address from the cluster's range, unless it has one. Returns false if none is
/// left.
bool ensure_address(Cluster& cluster, const Deployment& deployment);

/// Fails if the range is too small for the services, or holds the address of a node.
[[nodiscard]] Result<> check_service_range(Cluster& cluster, Ipv4Range range);

}  // namespace berth
