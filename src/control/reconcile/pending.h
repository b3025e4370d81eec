#pragma once

#include <string>

#include "control/reconcile/pass.h"

namespace berth {

/// Places the pending holders that fit, or that can make room by preemption.
void place_pending(ReconcilePass& pass);

}  // namespace berth
