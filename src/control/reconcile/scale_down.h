#pragma once

#include <cstddef>

#include "control/reconcile/pass.h"

namespace berth {

/// Stops `count` replicas: first those that do not run, then the unhealthy, then those whose nodes rank worst.
/// Replicas with volumes go strictly by number, highest first.
void scale_down(ReconcilePass& pass, const Roster& roster, std::size_t count);

}  // namespace berth
