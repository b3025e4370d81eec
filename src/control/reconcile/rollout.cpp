#include "control/reconcile/rollout.h"

#include "control/reconcile/pod_steps.h"
#include "control/reconcile/roster.h"
#include "model/restart.h"

namespace berth {
namespace {

constexpr std::size_t kVersionsKept = 10;

bool has_rolled_out(const Cluster& cluster, const Deployment& deployment, const Roster& roster) {
  const auto under_way = [&](const Pod* pod) {
    return (is_outdated(deployment, *pod) && !is_skipped_by_updates(cluster, *pod)) ||
           (pod->arriving && pod->cause == Cause::Update);
  };
  if (std::ranges::any_of(roster.holders, under_way) || std::ranges::any_of(roster.incoming, under_way)) return false;
  if (deployment.rollout == Rollout::Reverting) return true;
  return std::ranges::any_of(roster.holders, [&](const Pod* pod) {
    return has_latest_version(deployment, *pod) && (pod->healthy() || pod->state == PodState::Succeeded);
  });
}

}  // namespace

void add_version(Deployment& deployment, const PodTemplate& pod) {
  // A first version has nothing to go back to, and a new version of a batch is a new run and not a rolling update.
  const bool can_fail = deployment.version > 0 && !deployment.removed && deployment.spec.kind != Kind::Batch;
  deployment.version = ++deployment.highest_version;
  deployment.templates[deployment.version] = std::make_shared<PodTemplate>(pod);
  deployment.spec.pod = pod;
  deployment.rollout = Rollout::Updating;
  deployment.failure.clear();
  deployment.stalled_since.reset();
  deployment.watched_until = can_fail ? std::optional(Time::max()) : std::nullopt;
}

void advance_rollout(ReconcilePass& pass) {
  const Deployment& deployment = pass.deployment();
  if (deployment.rollout == Rollout::Complete || deployment.rollout == Rollout::Failed) return;
  pass.watches_health = true;
  const Duration deadline = pass.spec().update.deadline;
  if (deployment.rollout == Rollout::Updating && deployment.stalled_since &&
      pass.reached(*deployment.stalled_since + deadline)) {
    return fail_update(pass.cluster, deployment, fmt::format("after {}, {}", spell(deadline), pass.status.blocked));
  }
  if (!has_rolled_out(pass.cluster, deployment, *pass.roster())) return;
  if (deployment.watched_until || deployment.rollout == Rollout::Reverting) {
    pass.cluster.note(EventType::UpdateCompleted, deployment,
                      fmt::format("version {} is rolled out", deployment.version));
  }
  pass.cluster.edit(deployment, [&](Deployment& record) {
    if (record.rollout == Rollout::Updating) record.completed.push_back(record.version);
    if (record.completed.size() > kVersionsKept) record.completed.erase(record.completed.begin());
    if (record.watched_until) record.watched_until = pass.now();
    record.rollout = Rollout::Complete;
  });
}

void fail_update_if_crashing(Cluster& cluster, const Pod& pod) {
  const Deployment& deployment = cluster.owner(pod);
  const bool watched =
      deployment.watched_until && pod.since <= *deployment.watched_until && has_latest_version(deployment, pod);
  if (!watched || pod.crashes.total < kCrashesToGiveUp || cluster.now() > pod.since + deployment.spec.update.deadline)
    return;
  fail_update(
      cluster, deployment,
      fmt::format("{} crashed {} times on {}; the last time: {}", pod.name(), pod.crashes.total, pod.node, pod.reason));
}

void fail_update(Cluster& cluster, const Deployment& deployment, const std::string& why) {
  cluster.edit(deployment, [&](Deployment& record) {
    std::erase(record.completed, record.version);
    record.rollout = Rollout::Failed;
    record.failure = fmt::format("version {} failed: {}", record.version, why);
    record.watched_until.reset();
    record.stalled_since.reset();
  });
  cluster.note(EventType::UpdateFailed, deployment, deployment.failure);
  if (deployment.spec.update.auto_revert)
    std::ignore = revert(cluster, deployment);  // There may be nothing to revert to.
}

Result<> revert(Cluster& cluster, const Deployment& deployment) {
  Deployment record = deployment;
  if (record.rollout == Rollout::Reverting) return {};
  std::erase(record.completed, record.version);
  if (record.completed.empty()) {
    return fail(ErrorCode::Conflict, "{} has no earlier version that completed", short_key(record.spec.key()));
  }
  record.version = record.completed.back();
  record.spec.pod = record.pod(record.version);
  record.rollout = Rollout::Reverting;
  record.watched_until.reset();
  record.stalled_since.reset();
  cluster.note(EventType::UpdateReverting, record, fmt::format("returning to version {}", record.version));
  cluster.put(std::move(record));
  return {};
}

}  // namespace berth
