#include "control/reconcile/gates.h"

#include "control/reconcile/arrivals.h"
#include "control/reconcile/destination.h"
#include "control/reconcile/pod_steps.h"
#include "model/text.h"
#include "placement/shortage.h"

namespace berth {
namespace {

/// Empty if the deployment's latest version is healthy, or has succeeded.
std::string_view why_still_awaited(const Cluster& cluster, const std::string& key) {
  const DeploymentEntry* entry = cluster.find_deployment(key);
  if (entry == nullptr || entry->record.removed) return "is not deployed";
  const Deployment& record = entry->record;
  if (record.spec.starts_runs()) return "only starts runs, and so never finishes";
  const Roster roster(cluster, *entry);
  const bool batch = record.spec.kind == Kind::Batch;
  if (record.rollout == Rollout::Failed || std::ranges::count(roster.holders, PodState::Failed, &Pod::state) > 0)
    return "has failed";
  const auto is_ready = [&](const Pod* pod) {
    return has_latest_version(record, *pod) && (pod->state == PodState::Succeeded || (!batch && pod->healthy()));
  };
  if (std::ssize(roster.holders) >= record.spec.replicas && std::ranges::all_of(roster.holders, is_ready)) return "";
  if (record.stopped) return "is stopped";
  return batch ? "has not finished" : "is not healthy yet";
}

void check_dependencies(ReconcilePass& pass) {
  const Spec& spec = pass.spec();
  for (const std::string& name : spec.after) {
    const std::string key = spec.project + '/' + name;
    const std::string_view obstacle = why_still_awaited(pass.cluster, key);
    if (obstacle.empty()) continue;
    pass.cluster.agenda().dependents[key].insert(spec.key());
    pass.status.waits_for = fmt::format("version {} waits for {}, which {}", pass.deployment().version, name, obstacle);
    return;
  }
  pass.cluster.edit(pass.deployment(), [](Deployment& record) {
    record.gate = record.spec.update.canary > 0 ? Gate::Canaries : Gate::None;
  });
  pass.cluster.note(EventType::UpdateReleased, pass.deployment(),
                    fmt::format("version {} has nothing more to wait for", pass.deployment().version));
}

/// Starts canaries beside as many old pods as it can, up to `missing`. Returns why the rest cannot start, if any.
std::string start_canaries(ReconcilePass& pass, std::ptrdiff_t missing) {
  Cluster& cluster = pass.cluster;
  const int version = pass.deployment().version;
  PlacementView view(cluster, pass.entry, version);
  for (const auto roster = pass.roster(); const Pod* old : roster->holders) {
    if (!old->active() || old->arriving || old->replaced_by != 0) continue;
    if (cluster.node(old->node).record.scheduling >= Scheduling::Draining) continue;
    Amounts growth = amounts_of(pass.spec().pod.resources);
    add_to(growth, amounts_of(cluster.template_of(*old).resources), -1);
    if (std::string quota = cluster.shares().describe_quota(pass.spec().project, growth); !quota.empty()) return quota;
    // The old pod stays, so it counts against every cap.
    view.focus_on(*old);
    auto choice = view.choose({});
    if (!choice) return find_shortage(view.ranking()).message;
    const Pod& canary = plan_move(cluster, view, *old, std::move(*choice), Cause::Update, /*canary=*/true);
    view.update({canary.id}, [&] { start_pod(cluster, canary, cluster.node(canary.node)); });
    if (--missing == 0) return "";
  }
  return "too few old pods are in place to start them beside";
}

}  // namespace

Gate first_gate(const Spec& spec) {
  if (!spec.after.empty()) return Gate::Dependencies;
  return spec.update.canary > 0 ? Gate::Canaries : Gate::None;
}

void check_gate(ReconcilePass& pass) {
  const Deployment& deployment = pass.deployment();
  pass.status.waits_for.clear();
  pass.status.canaries_ready = false;
  if (deployment.removed) return;
  if (deployment.gate == Gate::Dependencies) check_dependencies(pass);
  const bool needs_canaries =
      deployment.spec.update.canary > 0 && deployment.spec.replicas > 0 && !deployment.completed.empty();
  if (deployment.gate == Gate::Canaries && !needs_canaries) promote_canaries(pass.cluster, pass.entry, "");
}

bool is_held_entirely(const Deployment& deployment) {
  return deployment.gate == Gate::Dependencies && deployment.completed.empty();
}

void run_canaries(ReconcilePass& pass) {
  if (pass.deployment().gate != Gate::Canaries) return;
  pass.watches_health = true;
  const std::ptrdiff_t wanted = std::min(pass.spec().update.canary, pass.spec().replicas);
  const std::ptrdiff_t missing = wanted - std::ranges::count_if(pass.short_roster()->incoming, &Pod::canary);
  const std::string obstacle = missing > 0 ? start_canaries(pass, missing) : "";
  const auto ready = std::ranges::count_if(
      pass.short_roster()->incoming, [&](const Pod* pod) { return pod->canary && has_proved_healthy(pass, *pod); });
  const int version = pass.deployment().version;
  if (!obstacle.empty()) {
    pass.await(Awaits::AnyChange);
    pass.status.waits_for = fmt::format("version {} has canaries that cannot start: {}", version, obstacle);
  } else if (ready < wanted) {
    pass.status.waits_for = fmt::format("version {} waits for its canaries: {} of {} healthy", version, ready, wanted);
  } else if (pass.spec().update.auto_promote) {
    promote_canaries(pass.cluster, pass.entry, "its canaries are healthy");
  } else {
    pass.status.canaries_ready = true;
    pass.status.waits_for =
        fmt::format("version {0} has healthy canaries, and waits for `berth promote {1}` or `berth rollback {1}`",
                    version, short_key(pass.spec().key()));
  }
}

void promote_canaries(Cluster& cluster, const DeploymentEntry& entry, const std::string& why) {
  cluster.edit(entry.record, [](Deployment& record) { record.gate = Gate::None; });
  for (const Pod* pod : cluster.pods(entry.pods)) {
    if (!pod->canary || !pod->active()) continue;
    cluster.edit(*pod, [&](Pod& promoted) {
      promoted.canary = false;
      promoted.since = cluster.now();  // Its deadline starts afresh.
    });
  }
  if (!why.empty())
    cluster.note(EventType::UpdatePromoted, entry.record,
                 fmt::format("version {} is promoted: {}", entry.record.version, why));
}

}  // namespace berth
