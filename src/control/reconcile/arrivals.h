#pragma once

#include <string>

#include "control/reconcile/pass.h"

namespace berth {

/// Finishes each move whose new pod has been healthy for long enough, and gives up those that will not get there.
void check_arrivals(ReconcilePass& pass);

/// Gives up the move of which this is the new pod. The old pod stays, if it has not been stopped.
/// `at_fault` says that the new pod or its node is to blame. Its update then fails; for another kind of move its node
/// is avoided.
void give_up_move(Cluster& cluster, const Pod& pod, const std::string& why, bool at_fault);

/// Whether the pod has been healthy for `min_healthy` with no failed check, and a second check has borne out the first.
[[nodiscard]] bool has_proved_healthy(ReconcilePass& pass, const Pod& pod);

}  // namespace berth
