#pragma once

#include "control/reconcile/pass.h"

// What holds a new version back: first the deployments that it comes `after`, and then its canaries.
namespace berth {

/// The gate at which a newly deployed version of the spec waits.
[[nodiscard]] Gate first_gate(const Spec& spec);
/// Opens the deployment's gate if nothing holds it any longer.
void check_gate(ReconcilePass& pass);
/// Whether it waits for other deployments with no earlier version to run meanwhile, so that its pods must not be
/// touched.
[[nodiscard]] bool is_held_entirely(const Deployment& deployment);

/// Starts the canaries that are missing, and promotes them if that is automatic.
void run_canaries(ReconcilePass& pass);
/// Lets the version replace every pod. Each canary goes on as an ordinary move.
void promote_canaries(Cluster& cluster, const DeploymentEntry& entry, const std::string& why);

}  // namespace berth
