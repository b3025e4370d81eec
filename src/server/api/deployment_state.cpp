#include "server/api/deployment_state.h"

namespace berth {
namespace {

std::string_view summary_of(const Deployment& record, const Progress& progress) {
  if (record.stopped) return "stopped";
  if (record.recovered) return "recovered";
  if (record.rollout == Rollout::Failed) return "update failed";
  if (record.gate != Gate::None) return record.gate == Gate::Canaries ? "canary" : "waiting";
  if (record.spec.starts_runs()) return record.spec.runs.schedule.empty() ? "on request" : "scheduled";
  if (record.spec.kind == Kind::System && progress.replicas == 0) return "no nodes";
  if (progress.updated < progress.replicas) return record.rollout == Rollout::Reverting ? "reverting" : "updating";
  if (progress.crashing > 0) return "crashing";
  if (progress.failed > 0) return "failed";
  if (progress.unplaced > 0) return "pending";
  if (progress.queued > 0) return "sweeping";
  if (progress.moving > 0) return "moving";
  if (progress.replicas > 0 && progress.succeeded >= progress.replicas) return "finished";
  return progress.healthy + progress.succeeded < progress.replicas ? "starting" : "healthy";
}

/// The order differs from the summary's: that names what is going on now, and this what can no longer mend by waiting.
DeploymentOutcome outcome_of(const DeploymentEntry& entry, const Progress& progress, int ready) {
  const Deployment& record = entry.record;
  if (record.rollout == Rollout::Failed) return DeploymentOutcome::UpdateFailed;
  if (record.stopped) return DeploymentOutcome::Stopped;
  if (entry.status.canaries_ready) return DeploymentOutcome::AwaitsPromotion;
  if (record.gate != Gate::None) return DeploymentOutcome::InProgress;
  // An update or a move may yet replace the pods that are in trouble.
  const bool updating = progress.updated < progress.replicas && record.rollout != Rollout::Complete;
  if (updating || progress.moving > 0) return DeploymentOutcome::InProgress;
  // A sweep runs to its end, whichever of its replicas fail.
  if (record.spec.parallelism > 0 && progress.succeeded + progress.failed < progress.replicas)
    return DeploymentOutcome::InProgress;
  if (progress.failed > 0) return DeploymentOutcome::Failed;
  // A batch pod that crashes is retried until it succeeds or fails for good.
  const bool batch = record.spec.kind == Kind::Batch;
  if (progress.crashing > 0 && !batch) return DeploymentOutcome::Crashing;
  const bool settled = ready + progress.unplaced >= progress.replicas && (!batch || progress.running == 0);
  return settled ? DeploymentOutcome::Settled : DeploymentOutcome::InProgress;
}

}  // namespace

DeploymentState deployment_state(const DeploymentEntry& entry, const Progress& progress) {
  const Deployment& record = entry.record;
  const int ready =
      std::min(progress.replicas, progress.succeeded + (record.spec.kind == Kind::Batch ? 0 : progress.healthy));
  return {summary_of(record, progress), outcome_of(entry, progress, ready), ready};
}

}  // namespace berth
