#pragma once

#include "control/rebalance/load_plan.h"

namespace berth {

/// Plans the moves that even out spreads, anti-affinity groups and distinct nodes.
void repair_rules(LoadPlan& plan);

}  // namespace berth
