#pragma once

#include <string>

#include "control/reconcile/pass.h"
#include "control/reconcile/placement_view.h"

namespace berth {

/// Places the pending holders that fit, or that can make room by preemption.
void place_pending(ReconcilePass& pass);

/// Sends one event for those of the pods that have had none.
void report_pending(ReconcilePass& pass, PlacementView& view, const std::vector<const Pod*>& unplaced);

}  // namespace berth
