#include "control/reconcile/replicas.h"

#include <algorithm>
#include <utility>

#include "control/reconcile/free_replica_numbers.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/roster.h"
#include "control/reconcile/scale_down.h"
#include "control/reconcile/system_pods.h"
#include "control/reconcile/waiting_replicas.h"

namespace berth {
namespace {

void stop_everything(ReconcilePass& pass) {
  const Deployment& deployment = pass.deployment();
  for (const auto roster = pass.roster(); const Pod* pod : roster->holders) {
    // What a batch replica has done stays done through a stop and a start.
    if (pod->conclusive && pass.spec().kind == Kind::Batch && !deployment.removed) continue;
    stop_replica(pass.cluster, *pod, deployment.removed ? "the deployment was removed" : "the deployment was stopped");
  }
}

/// Updates the replicas that a rolling update does not cover: those that are pending or have finished, and batch
/// replicas.
void update_without_moves(ReconcilePass& pass) {
  Cluster& cluster = pass.cluster;
  const int version = pass.deployment().version_to_run();
  const auto is_old = [&](const auto& steady) { return is_outdated(pass.deployment(), steady.first); };
  const bool stops_steady_pods =
      pass.spec().kind == Kind::Batch && std::ranges::any_of(pass.entry.steady.by_version, is_old);
  for (const auto pods = stops_steady_pods ? pass.roster()->holders : pass.short_roster()->unsteady_holders;
       const Pod* pod : pods) {
    if (has_wanted_version(pass.deployment(), *pod)) continue;
    if (pod->pending()) {
      cluster.edit(*pod, [&](Pod& renewed) {
        renewed.version = version;
        renewed.node.clear();
        renewed.inherited = {};
        renewed.arriving = false;
      });
    } else if ((pass.spec().kind == Kind::Batch || pod->conclusive) && is_outdated(pass.deployment(), *pod)) {
      cluster.put(successor_of(cluster, *pod, Cause::Update));
      stop_replica(cluster, *pod, fmt::format("version {} takes its place", version));
    }
  }
}

/// `were_without_pod` is how many replicas the last pass left without a pod.
void match_count(ReconcilePass& pass, int were_without_pod) {
  const auto wanted = static_cast<std::size_t>(pass.spec().replicas);
  if (pass.short_roster()->count_of_holders() == wanted) return;
  const auto shared_roster = pass.roster();
  const Roster& roster = *shared_roster;
  if (roster.holders.size() > wanted) return scale_down(pass, roster, roster.holders.size() - wanted);
  FreeReplicaNumbers numbers(roster);
  const Cause cause = roster.holders.empty() ? Cause::Deploy : Cause::Scale;
  const std::size_t missing = wanted - roster.holders.size();
  const std::size_t created = pods_to_create(pass, roster, missing);
  for (std::size_t i = 0; i < created; ++i)
    pass.cluster.put(new_pod(pass.cluster, pass.deployment(), numbers.next(), cause));
  pass.status.replicas_without_pod = static_cast<int>(missing - created);

  // Replicas that had no pod were counted in an earlier event, so getting one does not make them news.
  const bool all_reported = std::ranges::none_of(
      roster.holders, [&](const Pod* pod) { return pod->homeless() && pod->id > pass.status.reported.pending_up_to; });
  if (std::cmp_less_equal(missing, were_without_pod) && all_reported) pass.mark_pending_reported();
}

}  // namespace

void match_replicas(ReconcilePass& pass) {
  const int were_without_pod = std::exchange(pass.status.replicas_without_pod, 0);
  if (!pass.deployment().wants_pods()) return stop_everything(pass);
  if (pass.deployment().recovered) return;
  update_without_moves(pass);
  if (pass.spec().kind == Kind::System) {
    match_system_pods(pass);
  } else {
    match_count(pass, were_without_pod);
  }
}

}  // namespace berth
