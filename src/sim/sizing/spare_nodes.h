#pragma once

#include "sim/sizing/survival.h"

namespace berth {

/// Nodes that the cluster passes the test without, all together, with its other pods staying where they are. None holds
/// a volume, or a pod that nothing would replace. Fails, with the cause, if the cluster does not pass as it is.
[[nodiscard]] Result<std::vector<std::string>> spare_nodes(const Scenario& cluster, const SurvivalTest& test);

}  // namespace berth
