#include "control/reconcile/rollout.h"

#include <ranges>
#include <set>

#include "control/reconcile/due_moves.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/roster.h"
#include "model/restart.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::size_t kVersionsKept = 10;

bool has_rolled_out(ReconcilePass& pass) {
  const Cluster& cluster = pass.cluster;
  const Deployment& deployment = pass.deployment();
  const auto under_way = [&](const Pod* pod) {
    return (is_outdated(deployment, *pod) && !is_skipped_by_updates(cluster, *pod)) ||
           (pod->arriving && pod->cause == Cause::Update);
  };
  const auto roster = pass.short_roster();
  if (std::ranges::any_of(roster->unsteady_holders, under_way) || std::ranges::any_of(roster->incoming, under_way))
    return false;
  bool steady_pod_is_due = false;
  for_each_outdated_steady_pod(pass, [&](const Pod& pod) {
    steady_pod_is_due = steady_pod_is_due || under_way(&pod);
    return !steady_pod_is_due;
  });
  if (steady_pod_is_due) return false;
  if (deployment.rollout == Rollout::Reverting) return true;
  if (deployment.spec.kind != Kind::System && deployment.spec.replicas == 0) return true;
  return pass.entry.steady.by_version.contains(deployment.version) ||
         std::ranges::any_of(roster->unsteady_holders, [&](const Pod* pod) {
           return has_latest_version(deployment, *pod) && (pod->healthy() || pod->state == PodState::Succeeded);
         });
}

/// About the bytes that a user wrote for it, of the kinds that can be many.
std::size_t text_in(const PodTemplate& pod) {
  std::size_t bytes = 0;
  for (const auto& [name, value] : pod.env) bytes += name.size() + value.size();
  for (const File& file : pod.files) bytes += file.content.size();
  for (const std::string& word : pod.command) bytes += word.size();
  for (const std::string& word : pod.args) bytes += word.size();
  for (const Task& task : pod.tasks) bytes += text_in(task.program);
  return bytes;
}

/// Each change to a deployment stores all of its versions again, so few large ones are kept only to be listed.
void shorten_history(Deployment& deployment) {
  constexpr std::size_t kMostTextListed = 1 << 20;
  std::size_t text = 0;
  std::set<int> dropped;
  for (const auto& [version, author] : deployment.authors | std::views::reverse) {
    if (version == deployment.version || std::ranges::count(deployment.completed, version) > 0) continue;
    if (const auto* pod = find_in(deployment.templates, version)) text += text_in(**pod);
    if (text > kMostTextListed || version + static_cast<int>(kVersionsKept) <= deployment.highest_version)
      dropped.insert(version);
  }
  for (const int version : dropped) deployment.authors.erase(version);
}

/// A restart completes a version that runs the same as the last. Of a run of those only the last two are kept: one to
/// return to if the restart fails late, and no more, so that restarts do not push out the versions that differ.
void add_completed_version(Deployment& record) {
  std::vector<int>& completed = record.completed;
  const auto is_the_same = [&](int version) { return record.pod(version) == record.spec.pod; };
  if (completed.size() >= 2 && std::all_of(completed.end() - 2, completed.end(), is_the_same))
    completed.erase(completed.end() - 2);
  completed.push_back(record.version);
  if (completed.size() > kVersionsKept) completed.erase(completed.begin());
  shorten_history(record);
}

/// Secrets have no versions, so going back to a version does not bring back the values that it ran with.
std::string secrets_caveat(const PodTemplate& pod) {
  const std::vector<std::string> secrets = pod.needed_secrets();
  if (secrets.empty()) return "";
  return fmt::format(
      "; secrets are not taken back, so its pods get the present value of {} when they next start (`berth secret set` "
      "changes it)",
      printable(join(secrets, ", ")));
}

/// Returns to the last of `record.completed`.
void return_to_last_completed(Cluster& cluster, Deployment record) {
  record.version = record.completed.back();
  record.spec.pod = record.pod(record.version);
  record.rollout = Rollout::Reverting;
  record.gate = Gate::None;
  record.watched_until.reset();
  record.stalled_since.reset();
  cluster.note(EventType::UpdateReverting, record,
               fmt::format("returning to version {}{}", record.version, secrets_caveat(record.spec.pod)));
  cluster.put(std::move(record));
}

}  // namespace

void add_version(Cluster& cluster, Deployment& deployment, const PodTemplate& pod) {
  // A first version has nothing to go back to, and a new version of a batch is a new run and not a rolling update.
  const bool can_fail = deployment.version > 0 && !deployment.removed && deployment.spec.kind != Kind::Batch;
  deployment.version = ++deployment.highest_version;
  deployment.templates[deployment.version] = std::make_shared<PodTemplate>(pod);
  deployment.spec.pod = pod;
  deployment.rollout = Rollout::Updating;
  deployment.failure.clear();
  deployment.stalled_since.reset();
  deployment.watched_until = can_fail ? std::optional(Time::max()) : std::nullopt;
  deployment.authors[deployment.version] = {cluster.now(), cluster.requester().name};
  shorten_history(deployment);
}

void advance_rollout(ReconcilePass& pass) {
  const Deployment& deployment = pass.deployment();
  if (deployment.rollout == Rollout::Complete || deployment.rollout == Rollout::Failed) return;
  pass.watches_health = true;
  if (deployment.gate != Gate::None) return;
  const Duration deadline = pass.spec().update.deadline;
  if (deployment.rollout == Rollout::Updating && deployment.stalled_since &&
      pass.reached(*deployment.stalled_since + deadline)) {
    return fail_update(pass.cluster, deployment, fmt::format("after {}, {}", spell(deadline), pass.status.blocked));
  }
  if (!has_rolled_out(pass)) return;
  if (deployment.watched_until || deployment.rollout == Rollout::Reverting) {
    pass.cluster.note(EventType::UpdateCompleted, deployment,
                      fmt::format("version {} is rolled out", deployment.version));
  }
  complete_rollout(pass.cluster, deployment);
}

void note_stalled(ReconcilePass& pass, bool stalled) {
  if (stalled == pass.deployment().stalled_since.has_value()) return;
  pass.cluster.edit(pass.deployment(), [&](Deployment& record) {
    record.stalled_since = stalled ? std::optional(pass.now()) : std::nullopt;
  });
}

void complete_rollout(Cluster& cluster, const Deployment& deployment) {
  cluster.edit(deployment, [&](Deployment& record) {
    if (record.rollout == Rollout::Updating) add_completed_version(record);
    if (record.watched_until) record.watched_until = cluster.now();
    record.rollout = Rollout::Complete;
  });
}

void fail_update_if_crashing(Cluster& cluster, const Pod& pod) {
  const Deployment& deployment = cluster.owner(pod);
  const bool watched =
      deployment.watched_until && pod.since <= *deployment.watched_until && has_latest_version(deployment, pod);
  // A gang gets new pods at each crash.
  const int crashes = pod.crashes.total + (pod.extras->gang_size > 0 ? pod.inherited.total : 0);
  if (!watched || crashes < kCrashesToGiveUp || cluster.now() > pod.since + deployment.spec.update.deadline) return;
  fail_update(cluster, deployment,
              fmt::format("{} crashed {} times on {}; the last time: {}", pod.name(), crashes, pod.node, pod.reason));
}

void fail_update(Cluster& cluster, const Deployment& deployment, const std::string& why) {
  cluster.edit(deployment, [&](Deployment& record) {
    std::erase(record.completed, record.version);
    record.rollout = Rollout::Failed;
    record.gate = Gate::None;
    record.failure = fmt::format("version {} failed: {}{}", record.version, why,
                                 record.completed.empty() ? "" : secrets_caveat(wanted_template(record)));
    record.watched_until.reset();
    record.stalled_since.reset();
  });
  cluster.note(EventType::UpdateFailed, deployment, deployment.failure);
  if (deployment.spec.update.auto_revert && !deployment.completed.empty())
    return_to_last_completed(cluster, deployment);
}

void return_to_completed(Cluster& cluster, const Deployment& deployment, int version) {
  Deployment record = deployment;
  std::erase(record.completed, version);
  record.completed.push_back(version);
  return_to_last_completed(cluster, std::move(record));
}

Result<> revert(Cluster& cluster, const Deployment& deployment) {
  if (deployment.rollout == Rollout::Reverting) return {};
  const std::string key = deployment.spec.key();
  Deployment record = deployment;
  std::vector<int>& completed = record.completed;
  std::erase(completed, record.version);
  if (completed.empty()) return fail(ErrorCode::Conflict, "{} has no earlier version that completed", short_key(key));

  const auto differs = [&](int version) { return record.pod(version) != record.spec.pod; };
  const auto last_different = std::find_if(completed.rbegin(), completed.rend(), differs);
  if (last_different == completed.rend() && record.rollout == Rollout::Complete)
    return fail(ErrorCode::Conflict, "{} has only been restarted, and has no earlier version that differs",
                short_key(key));
  // A failed update goes back one step only, as `auto_revert` would have taken it.
  if (last_different != completed.rend() && record.rollout != Rollout::Failed)
    completed.erase(last_different.base(), completed.end());
  return_to_last_completed(cluster, std::move(record));
  return {};
}

}  // namespace berth
