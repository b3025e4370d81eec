#pragma once

#include "control/state/cluster.h"

namespace berth {

/// Does everything that the changes so far and the time call for. To be called after any input, before storing.
void settle(Cluster& cluster);

/// Whether a change that stores nothing, such as lower use, may let a deployment go on.
[[nodiscard]] bool wants_settling(const Cluster& cluster);

/// When `settle` next has something to do by the clock alone.
[[nodiscard]] Time next_alarm(const Cluster& cluster);

}  // namespace berth
