#pragma once

#include "control/reconcile/pass.h"

namespace berth {

/// Replaces each pod that keeps crashing, or that its node keeps failing to start, with one on another node, where
/// another node fits.
void relocate_crashing_pods(ReconcilePass& pass);

}  // namespace berth
