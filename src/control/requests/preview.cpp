#include "control/requests/preview.h"

#include "control/reconcile/placement_view.h"
#include "control/requests/summary.h"
#include "placement/plan.h"

namespace berth {

Preview preview(Cluster& cluster, const DeploymentEntry& deployment, const Strategy& strategy) {
  const Deployment& record = deployment.record;
  Preview result;
  std::vector<const Pod*> pods = cluster.pods(deployment.pods);
  std::erase_if(pods, [](const Pod* pod) { return !takes_room(*pod); });
  for (const auto& [node, count] : pods_by_node(cluster, deployment)) result.nodes[node].now = count;

  Spec spec = record.spec;
  spec.rules = cluster.mode().rules_of(record.spec);
  spec.pod = wanted_template(record);
  PlanOptions options{.has_gpu_demand = true};
  std::set<std::string> others;
  if (!spec.group().empty()) others = cluster.tables().deployments.in_group(spec.group());
  for (const Spec* other : cluster.tables().deployments.neighbours().related_to(spec)) others.insert(other->key());
  others.erase(spec.key());
  for (const std::string& key : others) {
    const DeploymentEntry& other = cluster.deployment(key);
    Resident& resident = options.residents.emplace_back(Resident{&other.record.spec, {}});
    for (const Pod* pod : cluster.pods(other.pods)) {
      if (is_staying(*pod, other.record)) resident.nodes.push_back(cluster.node(pod->node).id);
    }
  }

  // The deployment's pods are taken out of the fleet and placed again under the strategy, and then all is put back.
  Fleet& fleet = cluster.fleet_for_ranking();
  const auto reserve_own = [&](int times) {
    for (const Pod* pod : pods)
      fleet.reserve_on(cluster.node(pod->node).id, record.pod(pod->version), pod->extras->gpus, times);
  };
  const auto use = [&](const Strategy& chosen) {
    SchedulingConfig config = fleet.config();
    if (std::exchange(config.strategy, chosen) != chosen) fleet.configure(config);
  };
  const Strategy usual = fleet.config().strategy;
  use(strategy);
  reserve_own(-1);
  const Plan plan = place(fleet, {&spec, 1}, options);
  for (std::size_t i = 0; i < plan.placed.size(); ++i)
    fleet.reserve_on(plan.placed[i].node, spec.pod, plan.gpus.contains(i) ? plan.gpus.at(i) : std::vector<int>(), -1);
  reserve_own(1);
  use(usual);

  for (const Plan::Placed& placed : plan.placed) ++result.nodes[fleet[placed.node].name].then;
  for (const Plan::Pending& pending : plan.pending) {
    result.pending = pending.count;
    result.message = pending.shortage.message;
  }
  return result;
}

}  // namespace berth
