#pragma once

#include "control/reconcile/pass.h"

namespace berth {

/// Starts the moves that the budget allows: those that were planned, then those that a new version, a drain or a hard
/// rule calls for.
void start_moves(ReconcilePass& pass);

}  // namespace berth
