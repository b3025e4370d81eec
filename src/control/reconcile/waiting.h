#pragma once

#include "control/reconcile/pass.h"

// A deployment that cannot place or move a pod is not reconciled again until something happens that could help it.
namespace berth {

/// Records what the deployment waits for, if anything, at the end of a pass.
void note_waiting(const ReconcilePass& pass);

/// Marks as due the deployments that a change to the nodes, or to the room on them, could help.
void wake_waiting(Cluster& cluster);

/// Marks as due those that await any change, if measured use has fallen anywhere since the last call.
void wake_for_lower_use(Cluster& cluster);

}  // namespace berth
