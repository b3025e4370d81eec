#pragma once

#include "control/rebalance/rebalance_plan.h"

namespace berth {

/// Plans the moves that even out spreads, anti-affinity groups and distinct nodes.
void repair_rules(RebalancePlan& plan);

}  // namespace berth
