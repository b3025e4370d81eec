#pragma once

#include "control/reconcile/pass.h"

namespace berth {

/// Makes pending pods and stops surplus ones, until the deployment has one holder for each replica that it wants.
void match_replicas(Pass& pass);

/// Replaces each pod that keeps crashing on its node, where another node fits.
void leave_broken_nodes(Pass& pass);

/// Erases the finished pods that are old or many, and the versions that nothing needs.
void forget_the_past(Pass& pass);

}  // namespace berth
