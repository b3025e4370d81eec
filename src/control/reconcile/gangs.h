#pragma once

#include "control/reconcile/pass.h"

namespace berth {

/// For a deployment whose wanted template has a `gang`, in place of matching, placing and moving its pods one by one:
/// when anything happens to one member, all are stopped, and placed again together.
void reconcile_gang(ReconcilePass& pass);

}  // namespace berth
