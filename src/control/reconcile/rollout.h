#pragma once

#include <string>

#include "control/reconcile/pass.h"
#include "model/result.h"

// Starting, completing, failing and reverting a deployment's versions. The moves that replace its pods are in
// `moves.h`.
namespace berth {

/// Makes the template the record's next version.
void add_version(Cluster& cluster, Deployment& deployment, const PodTemplate& pod);

/// Completes the rollout once every pod is of its version, or fails it where it has stalled for too long.
void advance_rollout(ReconcilePass& pass);

/// Records that the version is rolled out, and so can be returned to.
void complete_rollout(Cluster& cluster, const Deployment& deployment);

/// Fails the update that the pod belongs to, if it has now crashed too often too soon.
void fail_update_if_crashing(Cluster& cluster, const Pod& pod);

/// Stops the update, and under `auto_revert` returns to the last version that completed.
void fail_update(Cluster& cluster, const Deployment& deployment, const std::string& why);

/// Returns to the last completed version that differs from the present one. After a failed update, or during a restart
/// where none differs, it returns to the last that completed.
Result<> revert(Cluster& cluster, const Deployment& deployment);
/// Returns to one of `deployment.completed`, and forgets none of the others.
void return_to_completed(Cluster& cluster, const Deployment& deployment, int version);

/// Records whether the update has nowhere to put a pod. It fails if that lasts until its deadline.
void note_stalled(ReconcilePass& pass, bool stalled);

}  // namespace berth
