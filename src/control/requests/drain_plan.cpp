#include "control/requests/drain_plan.h"

#include <algorithm>

#include "control/nodes/drain.h"
#include "control/reconcile/budget.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/preemption.h"
#include "control/reconcile/restored.h"
#include "control/requests/dry_run.h"
#include "control/settle.h"

namespace berth {
namespace {

std::string why_volume_blocks(const Pod& pod) {
  return fmt::format("its volume binds it to {}; `berth pod migrate {} --discard-volumes` starts it empty", pod.node,
                     pod.name());
}

/// For a pod that the drain has told to stop.
PlannedMove describe_stopped(Cluster& cluster, const Pod& pod) {
  PlannedMove move{pod.name(), pod.deployment, pod.node};
  if (!pod.home.empty()) {
    move.reason = "a system pod stops last";
    return move;
  }
  const DeploymentEntry& entry = cluster.deployment(pod.deployment);
  const Pod* next = Roster(cluster, entry).holder(pod.replica);
  if (next != nullptr && pod.extras->gang_size > 0 && !next->node.empty()) {
    move.to = next->node;
    move.reason = "its whole gang stops, and starts again";
    return move;
  }
  if (next != nullptr && next->arriving) {
    move.to = next->node;
    move.reason = "it stops before its replacement starts";
    return move;
  }
  move.stopped = true;
  move.blocked = !yields_to_drains(entry.record.spec);
  if (entry.record.spec.rules.never_replaced) {
    move.reason = kNeverReplaced;
  } else if (entry.record.spec.kind == Kind::Batch) {
    move.reason = "it is a batch pod, so its replica runs again from the start";
  } else if (entry.record.recovered) {
    move.reason = kRecovered;
  } else if (pod.volume != 0) {
    move.reason = why_volume_blocks(pod);
  } else if (cluster.node(pod.node).record.status != NodeStatus::Ready) {
    move.reason = pod.node + " is not ready";
  } else {
    PlacementView view(cluster, entry);
    move.reason =
        Budget::is_exhausted(cluster, entry) ? why_no_budget(entry.record) : no_destination(cluster, view, pod);
  }
  return move;
}

/// For a pod that ended at once, because it was between two crashes. Its record, and its node's, may be gone.
PlannedMove describe_ended(Cluster& cluster, const Pod& before) {
  const Pod* next = Roster(cluster, cluster.deployment(before.deployment)).holder(before.replica);
  const std::string target = next != nullptr && next->active() ? next->node : "";
  PlannedMove move{before.name(), before.deployment, before.node, target, "it keeps crashing there"};
  move.blocked = move.stopped = target.empty();
  return move;
}

/// What has become of the pod since it was as `before`, or nullopt if nothing has.
std::optional<PlannedMove> describe_begun(Cluster& cluster, const Pod& before) {
  const Pod* present = cluster.find_pod(before.id);
  if (present == nullptr || present->finished()) return describe_ended(cluster, before);
  const Pod& pod = *present;
  if (!pod.active()) return describe_stopped(cluster, pod);
  if (pod.replaced_by == 0 || cluster.pod(pod.replaced_by).node == pod.node) return std::nullopt;
  return PlannedMove{pod.name(), pod.deployment, pod.node, cluster.pod(pod.replaced_by).node};
}

/// Gives the move its target, evicting for it if that is what the drain will do. Returns false where there is none.
bool find_target(Cluster& cluster, PlacementView& view, const Pod& pod, PlannedMove& move) {
  auto choice = best_destination(cluster, view, pod, false);
  std::optional<Eviction> eviction;
  Preemptor preemptor(cluster, view);
  if (!choice && may_preempt(cluster, view.deployment().spec)) {
    const PlacementView::Without leaving(view, pod, PlacementView::Without::Extent::AllRules);
    eviction = preemptor.find(nullptr);
    if (eviction) choice = given_node(view.ranking(), eviction->node->id);
  }
  if (!choice) return false;
  const Pod& next = plan_move(cluster, view, pod, std::move(*choice), Cause::Drain);
  move.to = next.node;
  if (!eviction || eviction->victims.empty()) return true;
  preemptor.evict(*eviction, next);
  move.reason = "pods of lower priority are evicted for it";
  return true;
}

/// For a pod that is still running, and whose move has not begun.
PlannedMove plan_leaving(Cluster& cluster, const Pod& pod) {
  PlannedMove move{pod.name(), pod.deployment, pod.node};
  const auto blocked = [&](std::string reason) {
    move.reason = std::move(reason);
    move.blocked = true;
    return move;
  };
  const DeploymentEntry& entry = cluster.deployment(pod.deployment);
  const Kind kind = entry.record.spec.kind;
  if (kind != Kind::Service) {
    const bool has_deadline = cluster.node(pod.node).record.drain_deadline.has_value();
    move.reason = kind == Kind::System ? "a system pod stops last"
                  : has_deadline       ? "a batch pod is left to finish, and is stopped if it has not by the deadline"
                                       : "a batch pod is left to finish";
    return move;
  }
  if (entry.record.recovered) return blocked(std::string(kRecovered));
  if (entry.record.spec.rules.never_replaced) return blocked(kNeverReplaced);
  if (pod.volume != 0 && wanted_template(entry.record).binds()) return blocked(why_volume_blocks(pod));
  if (cluster.node(pod.node).record.status != NodeStatus::Ready)
    return blocked(pod.node + " is not ready, so its pods are left alone until it is back or dead");
  if (wanted_template(entry.record).gang) return blocked(entry.status.blocked);
  if (pod.healthy() && Budget::is_exhausted(cluster, entry) && Budget(Roster(cluster, entry), entry.record).idle())
    return blocked(why_no_budget(entry.record));

  if (pod.replaced_by != 0) stop_pod(cluster, cluster.pod(pod.replaced_by), "");
  PlacementView view(cluster, entry);
  return find_target(cluster, view, pod, move) ? move : blocked(no_destination(cluster, view, pod));
}

}  // namespace

std::vector<PlannedMove> settle_and_plan_drain(Cluster& cluster, const NodeEntry& node) {
  std::vector<Pod> pods;
  for (const Pod* pod : cluster.pods(node.pods)) {
    if (pod->active() && pod->replaces == 0) pods.push_back(*pod);
  }
  std::ranges::stable_sort(pods, {}, [&](const Pod& pod) { return queue_position(cluster.owner(pod)); });
  settle(cluster);

  std::vector<std::optional<PlannedMove>> begun;
  begun.reserve(pods.size());
  for (const Pod& pod : pods) begun.push_back(describe_begun(cluster, pod));

  // The other moves are really planned, so that each sees the room that the others take, and then all are undone.
  const DryRun trial(cluster);
  std::vector<PlannedMove> moves;
  moves.reserve(pods.size());
  for (std::size_t i = 0; i < pods.size(); ++i)
    moves.push_back(begun[i] ? std::move(*begun[i]) : plan_leaving(cluster, cluster.pod(pods[i].id)));
  return moves;
}

}  // namespace berth
