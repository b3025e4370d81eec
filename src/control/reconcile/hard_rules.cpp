#include "control/reconcile/hard_rules.h"

#include <algorithm>

#include "control/reconcile/placement_view.h"
#include "control/reconcile/roster.h"
#include "control/state/borrowed_volumes.h"
#include "placement/shortage.h"

namespace berth {

namespace {

/// Quicker than going through the roster, and nearly always false. It counts the pods into the ranking.
bool breaks_a_rule(const Cluster& cluster, const DeploymentEntry& entry, Ranking& ranking) {
  if (!ranking.counts_pods() && !ranking.filter().forbids_any()) return false;
  const NodeSet allowed = ranking.filter().allowed();
  bool found = false;
  const auto add = [&](NodeId node, int /*version*/, int pods) {
    found = found || !allowed.has(node);
    if (found || !ranking.counts_pods()) return;
    if (pods > 1) ranking.count(node, pods - 1);
    found = ranking.capped(node).has_value();
    ranking.count(node, 1);
  };
  for (const PodId id : entry.unsteady) {
    if (const Pod& pod = cluster.pod(id); pod.active() && pod.replaced_by == 0)
      add(cluster.node(pod.node).id, pod.version, 1);
  }
  cluster.tables().pods.count_steady_pods(entry, add);
  return found;
}

}  // namespace

std::map<PodId, std::string> forbidden_pods(Cluster& cluster, const DeploymentEntry& entry) {
  const Deployment& deployment = entry.record;
  // The template is empty so that the driver is not checked: a pod is not moved because its engine is briefly down.
  // It has only a borrowed volume, which a pod follows once that is on another node.
  PodTemplate needs;
  const PodTemplate& wanted = wanted_template(deployment);
  const NodeId lender = lender_node(cluster, deployment.spec, wanted);
  if (lender != kNoNode) needs.volumes.push_back(*wanted.borrowed_volume());
  Rules rules = cluster.mode().rules_of(deployment.spec);
  rules.affinities.clear();
  rules.spreads.clear();
  rules.attachments.clear();
  rules.tolerations.push_back({.effect = TaintEffect::NoSchedule});
  rules.tolerations.push_back({.effect = TaintEffect::PreferNoSchedule});
  const Demand demand{.rules = rules, .pod = needs, .lender = lender};
  if (Ranking trial(cluster.fleet_for_ranking(), demand); !breaks_a_rule(cluster, entry, trial)) return {};
  Ranking ranking(cluster.fleet_for_ranking(), demand);
  const Roster roster(cluster, entry);

  // Pods that cannot leave, or are about to arrive, take their place under a cap first.
  std::vector<const Pod*> pods = roster.incoming;
  std::ranges::copy_if(roster.holders, std::back_inserter(pods), [](const Pod* pod) { return pod->replaced_by == 0; });
  if (!rules.max_per.empty())
    std::ranges::stable_partition(pods, [](const Pod* pod) { return pod->arriving || pod->volume != 0; });

  std::map<PodId, std::string> forbidden;
  for (const Pod* pod : pods) {
    if (!pod->active()) continue;
    const NodeEntry& node = cluster.node(pod->node);
    if (node.record.role == Role::Master) continue;  // Pods from `single` mode stay on the master until it is drained.
    auto refusal = ranking.filter().forbidden(node.id);
    if (!refusal) refusal = ranking.capped(node.id);
    if (refusal) {
      forbidden[pod->id] = fmt::format("{} is {}", node.name(), describe(ranking, node.id, *refusal));
    } else if (!rules.max_per.empty()) {
      ranking.count(node.id, 1);
    }
  }
  return forbidden;
}

}  // namespace berth
