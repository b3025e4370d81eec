#pragma once

#include <string>

#include "control/state/cluster.h"

namespace berth {

/// Marks workers NotReady or Dead by how long they have been silent.
/// When most fall silent together it waits before declaring any dead, since the fault is then likely the server's
/// network.
void check_liveness(Cluster& cluster);

/// Takes that much off every node's silence, as the server was not listening then.
void forgive_silence(Cluster& cluster, Duration span);

}  // namespace berth
