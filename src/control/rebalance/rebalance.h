#pragma once

#include <string_view>

#include "control/rebalance/rebalance_plan.h"

namespace berth {

/// Repairs soft rules and relieves the nodes above the threshold. On request it also evens the load or, where the
/// strategy packs, empties nodes.
void plan_moves(RebalancePlan& plan);
/// Moves pods off the node until its utilisation is down to `goal`: each time the smallest pod that is enough, else the
/// largest. `goal_name` is for the moves' reason, such as "the mean".
void relieve(RebalancePlan& plan, NodeId node, double goal, std::string_view goal_name);
/// Plans and announces the timer's moves. It returns at once if nothing has changed since it last found none.
void rebalance_by_timer(Cluster& cluster);

}  // namespace berth
