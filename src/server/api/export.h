#pragma once

#include "control/state/cluster.h"
#include "server/api/json_writer.h"

namespace berth {

/// The cluster as a scenario: its nodes, its configuration, its deployments without their `env` values, and its pods
/// where they are. It is all of one moment, so that each pod's node and deployment are in it.
[[nodiscard]] JsonWriter export_scenario(Cluster& cluster);

}  // namespace berth
