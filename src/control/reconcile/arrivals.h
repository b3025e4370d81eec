#pragma once

#include <string>

#include "control/reconcile/pass.h"

namespace berth {

/// Finishes each move whose new pod has been healthy for long enough, and gives up those that will not get there.
void judge_arrivals(Pass& pass);

/// Gives up the move of which this is the new pod. The old pod stays, if it has not been stopped.
/// With `blame` the node is avoided from now on, and an update fails.
void give_up_move(Cluster& cluster, const Pod& pod, const std::string& why, bool blame);

}  // namespace berth
