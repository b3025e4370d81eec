#pragma once

#include "control/reconcile/pass.h"

namespace berth {

/// Gives a system deployment one holder for each eligible node. It stops the pods whose node is gone or forbidden, and
/// creates a pending pod for each node that has none.
void match_system_pods(ReconcilePass& pass);

}  // namespace berth
