#pragma once

#include <string>

#include "control/reconcile/destination.h"
#include "model/result.h"

namespace berth {

/// Moves the pod to `target` or, where that is empty, to the best other node. A refusal changes nothing.
Result<PlannedMove> migrate(Cluster& cluster, const Pod& pod, const std::string& target, bool discard_volumes);

}  // namespace berth
