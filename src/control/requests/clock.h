#pragma once

#include "control/state/cluster.h"

// What a server does about a clock that jumps.
namespace berth {

/// A running server does not follow a smaller step, since following one rewrites every pod's record.
constexpr Duration kLeastClockStep = 10s;

/// For a server that has just loaded the cluster, whose last change was stored at `last_stored`.
///
/// A clock that was set forward cannot be told from a long outage, and neither is an update's or a drain's fault: one
/// whose deadline has passed meanwhile gets the time that it had left. If the clock was set back, the times that now
/// lie in the future become the present.
void resume_after_downtime(Cluster& cluster, Time last_stored);

/// For a running server whose clock has been set by `step`: moves every time in the cluster by as much, so that ages
/// and deadlines go on as if it had always been right.
void follow_clock_step(Cluster& cluster, Duration step);

}  // namespace berth
