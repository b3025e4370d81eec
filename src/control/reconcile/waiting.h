#pragma once

#include "control/reconcile/pass.h"

// Deployments that are stuck cost nothing until something happens that could help them.
namespace berth {

/// Records what the deployment waits for, if anything, at the end of a pass.
void note_waiting(const Pass& pass);

/// Marks the deployments that a change to the nodes, or to the room on them, could help.
void wake_waiting(Cluster& cluster);

/// Marks those that can use any room at all, if measured use has fallen anywhere since the last call.
void wake_for_lower_use(Cluster& cluster);

}  // namespace berth
