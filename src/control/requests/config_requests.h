#pragma once

#include "control/state/cluster.h"
#include "model/result.h"

namespace berth {

/// Sets all of the values or none.
Result<> change_settings(Cluster& cluster, const Settings& settings);
/// Applies what has changed in the configuration file since it was last read.
Result<> read_config(Cluster& cluster, const Settings& file);

}  // namespace berth
