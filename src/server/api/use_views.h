#pragma once

#include "control/state/cluster.h"
#include "formats/json.h"

// The parts of the API's views that come from measured use.
namespace berth {

/// A pod's `use`. Null where it is not measured.
[[nodiscard]] Json use_view(const Cluster& cluster, const Pod& pod);
/// A deployment's `autoscale`. Null where it has none.
[[nodiscard]] Json autoscale_view(const Cluster& cluster, const DeploymentEntry& deployment);

}  // namespace berth
