#pragma once

#include "control/state/cluster.h"

namespace berth {

/// Works through the agenda until nothing more is due: checks liveness, advances drains, reconciles deployments and
/// rebalances. To be called after any input, before the changes are stored.
void settle(Cluster& cluster);

/// Whether `settle` has work although there may be nothing to store, as when a node's measured use has fallen.
[[nodiscard]] bool wants_settling(const Cluster& cluster);

/// When `settle` next has something to do by the clock alone.
[[nodiscard]] Time next_alarm(const Cluster& cluster);

}  // namespace berth
