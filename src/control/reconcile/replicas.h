#pragma once

#include "control/reconcile/pass.h"

namespace berth {

/// Makes pending pods and stops surplus ones, until the deployment has one holder for each replica that it wants.
void match_replicas(ReconcilePass& pass);

}  // namespace berth
