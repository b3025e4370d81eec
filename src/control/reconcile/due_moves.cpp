#include "control/reconcile/due_moves.h"

#include <algorithm>

#include "control/reconcile/hard_rules.h"

namespace berth {

std::vector<DueMove> due_moves(ReconcilePass& pass, const Roster& roster) {
  Cluster& cluster = pass.cluster;
  const Deployment& deployment = pass.deployment();
  const Kind kind = pass.spec().kind;
  const auto forbidden = forbidden_pods(cluster, deployment, roster);
  std::vector<DueMove> due;
  for (const Pod* pod : roster.holders) {
    if (!pod->active() || pod->replaced_by != 0 || pod->arriving) continue;
    const bool outdated = is_outdated(deployment, *pod);
    if (!outdated && forbidden.empty() && cluster.tables().nodes.draining().empty()) continue;
    const Node& node = cluster.node(pod->node).record;
    if (node.status != NodeStatus::Ready) continue;
    const bool draining = node.scheduling == Scheduling::Draining;
    const auto rule = forbidden.find(pod->id);
    if (outdated && (kind != Kind::System || !draining)) {
      due.push_back({pod, Cause::Update, ""});
    } else if (draining && kind == Kind::Service) {
      due.push_back({pod, Cause::Drain, pod->node + " is being drained"});
    } else if (rule != forbidden.end() && kind != Kind::System) {
      due.push_back({pod, Cause::Rule, rule->second});
    }
  }
  std::ranges::stable_partition(due, [](const DueMove& move) { return !move.pod->healthy(); });
  return due;
}

}  // namespace berth
