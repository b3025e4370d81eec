#pragma once

#include "control/reconcile/pass.h"

namespace berth {

/// Tells an active pod's agent to restart its program in place.
void ask_to_restart(Cluster& cluster, const Pod& pod, const std::string& why);

/// Restarts the pods whose files have changed. Healthy ones go in turn, so that at most `max_unavailable` replicas are
/// down, or one if that is 0.
void restart_stale_pods(ReconcilePass& pass);

}  // namespace berth
