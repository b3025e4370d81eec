#include "control/preview.h"

#include "control/outlook.h"
#include "placement/plan.h"

namespace berth {

Preview preview(Cluster& cluster, const DeploymentEntry& deployment, const SchedulingConfig& config) {
  const Deployment& record = deployment.record;
  Preview result;
  Fleet fleet = cluster.fleet();
  fleet.configure(config);
  for (const Pod* pod : cluster.pods(deployment.pods)) {
    if (!pod->live() && !pod->held()) continue;
    fleet.release(cluster.node(pod->node).id, record.pod(pod->version));
    if (pod->active()) ++result.nodes[pod->node].now;
  }

  Spec spec = record.spec;
  spec.rules = rules_of(cluster, record);
  spec.pod = record.pod(record.version_to_run());
  PlanOptions options;
  if (!spec.group().empty()) {
    for (const std::string& key : cluster.group(spec.group())) {
      if (key == spec.key()) continue;
      for (const Pod* pod : cluster.pods(cluster.deployment(key).pods)) {
        if (pod->active()) ++options.groups[spec.group()][cluster.node(pod->node).id].group;
      }
    }
  }
  const Plan plan = place(fleet, {&spec, 1}, options);
  for (const Plan::Placed& placed : plan.placed) ++result.nodes[fleet[placed.node].name].then;
  for (const Plan::Pending& pending : plan.pending) {
    result.pending = pending.count;
    result.message = pending.shortage.message;
  }
  return result;
}

}  // namespace berth
