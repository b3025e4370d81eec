#pragma once

#include "control/state/cluster.h"
#include "formats/json.h"

namespace berth {

/// The cluster as a scenario: its nodes, its configuration, its deployments without their `env` values, and its pods
/// where they are.
[[nodiscard]] Json export_scenario(Cluster& cluster);

}  // namespace berth
