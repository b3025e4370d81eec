#pragma once

#include "control/reconcile/pass.h"

namespace berth {

/// Erases the finished pods that are too old or too many, and the versions that nothing needs.
void clean_up(ReconcilePass& pass);

}  // namespace berth
