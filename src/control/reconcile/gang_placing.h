#pragma once

#include "control/reconcile/pass.h"

namespace berth {

/// For a gang whose members are all pending: starts all of them; or holds room for all, where pods that are stopping or
/// that it evicts will free it; or leaves them with none. Since room is only held for a whole gang, and waits only for
/// pods to stop, two gangs cannot wait for each other.
void place_pending_gang(ReconcilePass& pass);

}  // namespace berth
