#include "control/requests/drain_plan.h"

#include <algorithm>

#include "control/reconcile/pod_steps.h"
#include "control/reconcile/restored.h"

namespace berth {
namespace {

PlannedMove plan_leaving(Cluster& cluster, const Pod& pod) {
  PlannedMove move{pod.name(), pod.deployment, pod.node};
  const DeploymentEntry& entry = cluster.deployment(pod.deployment);
  if (pod.replaced_by != 0 && cluster.pod(pod.replaced_by).node != pod.node) {
    move.to = cluster.pod(pod.replaced_by).node;
    move.reason = "it is already being moved";
  } else if (entry.record.spec.kind != Kind::Service) {
    move.reason = entry.record.spec.kind == Kind::Batch ? "a batch pod is left to finish" : "a system pod stops last";
  } else if (entry.record.recovered) {
    move.reason = kRecovered;
    move.blocked = true;
  } else if (pod.volume != 0) {
    move.reason = fmt::format("its volume binds it to {}; `berth pod migrate {} --discard-volumes` starts it empty",
                              pod.node, pod.name());
    move.blocked = true;
  } else {
    if (pod.replaced_by != 0) stop_pod(cluster, cluster.pod(pod.replaced_by), "");
    PlacementView view(cluster, entry);
    auto choice = best_destination(cluster, view, pod, false);
    move.blocked = !choice;
    if (choice) {
      move.to = plan_move(cluster, view, pod, std::move(*choice), Cause::Drain).node;
    } else {
      move.reason = no_destination(cluster, view, pod);
    }
  }
  return move;
}

}  // namespace

// Every move is really planned, so that each sees the room that the others take, and then all are undone.
std::vector<PlannedMove> plan_drain(Cluster& cluster, const NodeEntry& node) {
  std::vector<const Pod*> pods = cluster.pods(node.pods);
  std::erase_if(pods, [](const Pod* pod) { return !pod->active() || pod->replaces != 0; });
  std::ranges::stable_sort(pods, {}, [&](const Pod* pod) { return queue_position(cluster.owner(*pod)); });
  const Cluster::Savepoint before = cluster.savepoint();
  std::vector<PlannedMove> moves;
  moves.reserve(pods.size());
  for (const Pod* pod : pods) moves.push_back(plan_leaving(cluster, *pod));
  cluster.roll_back(before);
  return moves;
}

}  // namespace berth
