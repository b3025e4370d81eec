#include "server/api/use_views.h"

#include <cmath>

#include "control/autoscale/autoscaler.h"
#include "control/nodes/pod_use.h"

namespace berth {

Json use_view(const Cluster& cluster, const Pod& pod) {
  const MeasuredUse* use = measured_use(cluster, pod);
  if (use == nullptr) return nullptr;
  return {{"cpu", static_cast<double>(use->cpu.value) / 1000}, {"memory", use->memory.value}};
}

Json autoscale_view(const Cluster& cluster, const DeploymentEntry& deployment) {
  const std::optional<Autoscale>& policy = deployment.record.spec.autoscale;
  if (!policy) return nullptr;
  const AutoscaleSummary summary = summarise_autoscale(cluster, deployment);
  return {{"min", policy->min},
          {"max", policy->max},
          {"cpu", policy->cpu},
          {"measured", summary.measured ? Json(std::llrint(*summary.measured)) : Json()},
          {"note", summary.note}};
}

}  // namespace berth
