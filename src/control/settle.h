#pragma once

#include "control/cluster.h"

namespace berth {

/// Does everything that the changes so far and the time call for. To be called after any input, before storing.
void settle(Cluster& cluster);

/// When `settle` next has something to do by the clock alone.
[[nodiscard]] Time next_alarm(const Cluster& cluster);

}  // namespace berth
