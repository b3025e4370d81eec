#include "control/autoscale/advice.h"

#include <algorithm>
#include <cmath>

#include "control/nodes/pod_use.h"
#include "model/autoscale.h"

namespace berth {
namespace {

/// The percent of its request that the pod uses, if its use counts.
std::optional<double> counted_percent(const Cluster& cluster, const Pod& pod, const Autoscale& policy) {
  const MeasuredUse* use = measured_use(cluster, pod);
  if (use == nullptr || !pod.healthy()) return std::nullopt;
  const Time heard = cluster.node(pod.node).contact.pod_use_heard;
  const Time measured_from = heard - cluster.config().liveness.heartbeat;
  if (measured_from < *pod.healthy_since + policy.warm_up) return std::nullopt;
  if (cluster.now() - heard >= autoscale_interval(cluster.config())) return std::nullopt;
  // A pod of an earlier version may be of a kind that cannot be autoscaled.
  const PodTemplate& running = cluster.template_of(pod);
  if (running.resources.cpu.value == 0 || running.gang) return std::nullopt;
  return 100.0 * static_cast<double>(use->cpu.value) / static_cast<double>(running.resources.cpu.value);
}

CpuReading read_cpu(const Cluster& cluster, const DeploymentEntry& deployment) {
  CpuReading reading;
  for (const PodId id : deployment.pods) {
    const Pod& pod = cluster.pod(id);
    if (!pod.active()) continue;
    const std::optional<double> used = counted_percent(cluster, pod, *deployment.record.spec.autoscale);
    ++(used ? reading.measured : reading.unknown);
    reading.total += used.value_or(0);
  }
  return reading;
}

/// The fewest pods that would share `total` with none above the target, up to the policy's `max`.
int pods_to_carry(double total, const Autoscale& policy) {
  constexpr double kRoundingError = 1e-9;
  return static_cast<int>(std::min<double>(policy.max, std::ceil(total / policy.cpu - kRoundingError)));
}

}  // namespace

ScalingAdvice advise_scaling(const Cluster& cluster, const DeploymentEntry& deployment) {
  using Finding = ScalingAdvice::Finding;
  const Deployment& record = deployment.record;
  const Autoscale& policy = *record.spec.autoscale;
  const int count = record.spec.replicas;
  const CpuReading reading = read_cpu(cluster, deployment);
  const auto stay = [&](Finding finding) { return ScalingAdvice{finding, count, reading}; };
  if (!record.wants_pods() || record.recovered) return stay(Finding::Suspended);
  if (reading.measured == 0) return stay(Finding::NothingMeasured);

  if (reading.mean() > top_of_band(policy)) {
    if (count >= policy.max) return stay(Finding::AtMaximum);
    // During a move a replica has two pods, and must not count twice.
    const double total = reading.mean() * std::min(reading.measured, count);
    if (total / count <= top_of_band(policy)) return stay(Finding::AwaitsPods);
    return {Finding::Grow, pods_to_carry(total, policy), reading};
  }
  if (reading.mean() >= bottom_of_band(policy)) return stay(Finding::WithinBand);

  if (count <= policy.min) return stay(Finding::AtMinimum);
  if (record.rollout == Rollout::Updating || record.rollout == Rollout::Reverting) return stay(Finding::Updating);
  const int needed = std::max(policy.min, pods_to_carry(reading.total, policy) + reading.unknown);
  return needed < count ? ScalingAdvice{Finding::Shrink, needed, reading} : stay(Finding::NoneToSpare);
}

}  // namespace berth
