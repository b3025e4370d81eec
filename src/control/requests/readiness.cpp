#include "control/requests/readiness.h"

#include "control/nodes/recovery.h"
#include "control/reconcile/pending_reasons.h"
#include "control/reconcile/roster.h"
#include "model/check_words.h"

namespace berth {
namespace {

/// To follow the name of an update's new pod. Empty in the moments that any pod takes to start.
std::string what_it_waits_for(Cluster& cluster, const DeploymentEntry& deployment, const Pod& pod) {
  if (pod.held()) return "";  // It only waits for pods to stop, as the deployment's `reason` says.
  if (pod.pending()) return ", which is pending: " + PendingReasons(cluster, deployment).of(pod).message;
  if (cluster.node(pod.node).record.status != NodeStatus::Ready)
    return fmt::format(", whose node {} is not ready", pod.node);
  if (!pod.healthy()) {
    if (!pod.extras->unpassed_check.empty())
      return fmt::format(" on {}, which is {}", pod.node, reason_with_readiness(cluster, pod));
    return pod.reason.empty() ? "" : fmt::format(" on {}, which is {}: {}", pod.node, name_of(pod.state), pod.reason);
  }
  const Duration min_healthy = deployment.record.spec.update.min_healthy;
  if (pod.canary || min_healthy == Duration{}) return "";
  return fmt::format(" on {} to stay healthy for {} (min_healthy){}", pod.node, spell(min_healthy),
                     pod.extras->check_failed_at ? ", counted from the last check that it failed" : "");
}

/// The first pod that the update waits for, and why; or empty.
std::string awaited_pod(Cluster& cluster, const DeploymentEntry& deployment) {
  const Roster roster(cluster, deployment);
  for (const PodId id : roster.arriving) {
    const Pod& pod = cluster.pod(id);
    if (pod.cause != Cause::Update) continue;
    if (const std::string wait = what_it_waits_for(cluster, deployment, pod); !wait.empty()) return pod.name() + wait;
  }
  for (const Pod* pod : roster.holders) {
    if (pod->active() && is_outdated(deployment.record, *pod) &&
        cluster.node(pod->node).record.status != NodeStatus::Ready)
      return fmt::format("{}, which is not ready, to replace {}", pod->node, pod->name());
  }
  return "";
}

}  // namespace

std::string why_not_ready(const Cluster& cluster, const Pod& pod) {
  if (pod.state != PodState::Running || pod.healthy()) return "";
  if (!pod.extras->unpassed_check.empty()) return pod.extras->unpassed_check;
  // No answer has come yet, or its agent is too old to report one.
  const PodTemplate& runs = cluster.template_of(pod);
  const bool has_one_check = runs.healthcheck && runs.more_checks.empty() && runs.tasks.empty();
  return has_one_check && pod.reason.empty() && !pod.restarting ? describe_unpassed(*runs.healthcheck) : "";
}

std::string reason_with_readiness(const Cluster& cluster, const Pod& pod) {
  const std::string check = why_not_ready(cluster, pod);
  if (check.empty()) return pod.reason;
  return "not ready: " + check + (pod.reason.empty() || pod.reason == check ? "" : "; its last run: " + pod.reason);
}

std::string what_holds_up(Cluster& cluster, const DeploymentEntry& deployment) {
  const Deployment& record = deployment.record;
  const ReconcileStatus& status = deployment.status;
  const bool is_under_way =
      !record.stopped && (record.rollout == Rollout::Updating || record.rollout == Rollout::Reverting);
  if (!status.waits_for.empty() && !record.stopped) {
    const bool awaits_canaries = record.gate == Gate::Canaries && !status.canaries_ready;
    const std::string canary = awaits_canaries ? awaited_pod(cluster, deployment) : "";
    return canary.empty() ? status.waits_for : status.waits_for + "; it waits for " + canary;
  }
  if (record.recovered) return std::string(kRecovered);
  if (!status.blocked.empty() || !is_under_way) return status.blocked;
  const std::string pod = awaited_pod(cluster, deployment);
  return pod.empty() ? "" : fmt::format("version {} waits for {}", record.version, pod);
}

}  // namespace berth
