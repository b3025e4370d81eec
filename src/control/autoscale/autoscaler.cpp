#include "control/autoscale/autoscaler.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "control/autoscale/advice.h"
#include "control/reconcile/roster.h"
#include "model/autoscale.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

/// It goes by the checks and not by the clock, so that time in which the server saw nothing does not count.
Duration calm_time_left(const DeploymentEntry& deployment, const Config& config) {
  const int intervals = std::max(0, deployment.status.trend.calm_checks - 1);
  return deployment.record.spec.autoscale->down_after - intervals * autoscale_interval(config);
}

std::string describe_cpu_use(const CpuReading& reading, const Autoscale& policy) {
  return fmt::format("pods use {:.0f}% of their CPU request against a target of {}%", reading.mean(), policy.cpu);
}

void set_autoscaled_count(Cluster& cluster, const Deployment& deployment, int wanted, const std::string& why) {
  const int before = deployment.spec.replicas;
  const std::int64_t room =
      std::max<std::int64_t>(0, limits::kReplicas - cluster.tables().deployments.total_replicas());
  const int count = static_cast<int>(std::min<std::int64_t>(wanted, before + room));
  if (count == before) return;
  cluster.edit(deployment, [&](Deployment& record) { record.spec.replicas = count; });
  cluster.note(EventType::DeploymentScaled, deployment,
               fmt::format("from {} to {}, by autoscale: its {}", before, counted(count, "replica"), why));
}

void follow_use(Cluster& cluster, const DeploymentEntry& deployment) {
  const ScalingAdvice advice = advise_scaling(cluster, deployment);
  const Autoscale policy = *deployment.record.spec.autoscale;
  AutoscaleTrend& trend = cluster.status_of(deployment.record.spec.key()).trend;
  const AutoscaleTrend before = std::exchange(trend, {});
  if (advice.finding == ScalingAdvice::Finding::Grow) {
    trend.more = advice.replicas;
    if (before.more == 0) return;
    set_autoscaled_count(cluster, deployment.record, std::min(before.more, trend.more),
                         describe_cpu_use(advice.reading, policy));
  } else if (advice.finding == ScalingAdvice::Finding::Shrink) {
    trend.calm_checks = before.calm_checks + 1;
    trend.fewer = std::max(before.fewer, advice.replicas);
    if (calm_time_left(deployment, cluster.config()) > Duration{}) return;
    set_autoscaled_count(cluster, deployment.record, trend.fewer,
                         fmt::format("{}, and {} would have been enough for the last {}",
                                     describe_cpu_use(advice.reading, policy), trend.fewer, spell(policy.down_after)));
  }
}

/// The end of a sentence that begins with the pods' use.
std::string what_follows(const ScalingAdvice& advice, const DeploymentEntry& deployment, const Config& config) {
  using Finding = ScalingAdvice::Finding;
  const Autoscale& policy = *deployment.record.spec.autoscale;
  switch (advice.finding) {
    case Finding::Grow: return fmt::format("so it grows to {} if that lasts", counted(advice.replicas, "replica"));
    case Finding::AtMaximum: return fmt::format("but it is at its maximum of {}", counted(policy.max, "replica"));
    case Finding::AwaitsPods:
      return fmt::format("but it has {} still pending, starting or not measured",
                         counted(advice.replicas - advice.reading.measured, "replica"));
    case Finding::Shrink:
      return fmt::format("so it shrinks to {} if that lasts another {}",
                         counted(std::max(deployment.status.trend.fewer, advice.replicas), "replica"),
                         spell(std::max(calm_time_left(deployment, config), autoscale_interval(config))));
    case Finding::AtMinimum: return fmt::format("but it is at its minimum of {}", counted(policy.min, "replica"));
    case Finding::Updating: return "but it does not shrink during an update";
    case Finding::NoneToSpare:
      if (advice.reading.unknown == 0) return "but with one replica fewer they would be above it";
      return fmt::format("but it has {} still starting or not measured", counted(advice.reading.unknown, "pod"));
    default: return "which is close enough";
  }
}

}  // namespace

std::optional<Time> next_autoscale_check(const Cluster& cluster) {
  if (cluster.tables().deployments.autoscaled().empty()) return std::nullopt;
  return cluster.checks().last_autoscale_check + autoscale_interval(cluster.config());
}

void check_autoscaled(Cluster& cluster) {
  cluster.checks().last_autoscale_check = cluster.now();
  // A copy, since changing a record takes it out of the index and puts it back.
  const std::set<std::string> keys = cluster.tables().deployments.autoscaled();
  for (const std::string& key : keys) follow_use(cluster, cluster.deployment(key));
}

Spec with_present_count(const Cluster& cluster, Spec spec) {
  const DeploymentEntry* entry = spec.autoscale ? cluster.find_deployment(spec.key()) : nullptr;
  if (entry == nullptr || entry->record.removed) return spec;
  // After a restore, the record's count is older than the pods that were found.
  const int present =
      entry->record.recovered ? static_cast<int>(Roster(cluster, *entry).holders.size()) : entry->record.spec.replicas;
  spec.replicas = std::clamp(present, spec.autoscale->min, spec.autoscale->max);
  return spec;
}

void drop_unworkable_autoscale(Cluster& cluster, const Deployment& deployment) {
  if (!deployment.spec.autoscale) return;
  const std::string obstacle = autoscale_obstacle(*deployment.spec.autoscale, deployment.spec.pod);
  if (obstacle.empty()) return;
  cluster.edit(deployment, [](Deployment& record) { record.spec.autoscale.reset(); });
  cluster.note(EventType::DeploymentChanged, deployment,
               fmt::format("it stays at {}, since version {} cannot be autoscaled: autoscale {}",
                           counted(deployment.spec.replicas, "replica"), deployment.version, obstacle));
}

AutoscaleSummary summarise_autoscale(const Cluster& cluster, const DeploymentEntry& deployment) {
  const ScalingAdvice advice = advise_scaling(cluster, deployment);
  const Autoscale& policy = *deployment.record.spec.autoscale;
  if (advice.finding == ScalingAdvice::Finding::Suspended)
    return {std::nullopt, "Autoscaling is paused until it is started or deployed again."};
  if (advice.finding == ScalingAdvice::Finding::NothingMeasured) {
    return {std::nullopt, fmt::format("The count stays as it is until a pod has been healthy for {} and its agent "
                                      "reports its use.",
                                      spell(policy.warm_up))};
  }
  return {advice.reading.mean(), fmt::format("Its {}, {}.", describe_cpu_use(advice.reading, policy),
                                             what_follows(advice, deployment, cluster.config()))};
}

}  // namespace berth
