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
  const bool needs_all = stops_steady_pods || pass.entry.backlog.has_other_version_than(version);
  const auto roster = needs_all ? pass.roster() : pass.short_roster();
  for (const Pod* pod : needs_all ? pass.roster()->holders : roster->unsteady_holders) {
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

/// Whether a holder waits for room, and has had no event about that.
bool has_unreported_pods(const ReconcilePass& pass) {
  return std::any_of(pass.entry.pods.upper_bound(pass.status.reported.pending_up_to), pass.entry.pods.end(),
                     [&](PodId id) { return pass.cluster.pod(id).homeless() && is_holder(pass.cluster.pod(id)); });
}

/// `were_without_pod` is how many replicas the last pass left without a pod.
void match_count(ReconcilePass& pass, int were_without_pod) {
  const auto wanted = static_cast<std::size_t>(pass.spec().replicas);
  const std::size_t holders = pass.short_roster()->count_of_holders();
  if (holders == wanted) return;
  if (holders > wanted) {
    const auto roster = pass.roster();
    return scale_down(pass, *roster, holders - wanted);
  }
  const std::size_t missing = wanted - holders;
  const std::size_t created = pods_to_create(pass, missing);
  pass.status.replicas_without_pod = static_cast<int>(missing - created);
  // Replicas that had no pod were counted in an earlier event, so getting one does not make them news.
  const bool has_no_news = std::cmp_less_equal(missing, were_without_pod) && !has_unreported_pods(pass);
  if (created > 0) {
    FreeReplicaNumbers numbers(*pass.roster());
    const Cause cause = holders == 0 ? Cause::Deploy : Cause::Scale;
    for (std::size_t i = 0; i < created; ++i)
      pass.cluster.put(new_pod(pass.cluster, pass.deployment(), numbers.next(), cause));
  }
  if (has_no_news) pass.mark_pending_reported();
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
