#pragma once

#include <string>

#include "control/reconcile/pass.h"
#include "model/result.h"

// The versions of a deployment. The moves that carry a version out are in `moves.h`.
namespace berth {

/// Makes the template the record's next version.
void add_version(Deployment& deployment, const PodTemplate& pod);

/// Completes the rollout once every pod is of its version, or fails it where it has stalled for too long.
void advance_rollout(Pass& pass);

/// Fails the update that the pod belongs to, if it has now crashed too often too soon.
void judge_crash(Cluster& cluster, const Pod& pod);

/// Stops the update, and under `auto_revert` returns to the last version that completed.
void fail_update(Cluster& cluster, const Deployment& deployment, const std::string& why);

/// Returns to the last version that completed before the present one.
Result<> revert(Cluster& cluster, const Deployment& deployment);

}  // namespace berth
