#include "control/nodes/drain.h"

#include "control/nodes/liveness.h"
#include "control/nodes/recovery.h"
#include "control/reconcile/pods.h"
#include "control/requests/node_requests.h"
#include "model/text.h"

namespace berth {
namespace {

PlannedMove foresee(Cluster& cluster, const Pod& pod) {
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

/// Plans every move, so that each sees the room that the others take, and then takes them back.
std::vector<PlannedMove> foresee(Cluster& cluster, const NodeEntry& node) {
  std::vector<const Pod*> pods = cluster.pods(node.pods);
  std::erase_if(pods, [](const Pod* pod) { return !pod->active() || pod->replaces != 0; });
  std::ranges::stable_sort(pods, {}, [&](const Pod* pod) {
    return std::pair(-cluster.owner(*pod).spec.priority, cluster.owner(*pod).serial);
  });
  const Cluster::Savepoint before = cluster.savepoint();
  std::vector<PlannedMove> moves;
  moves.reserve(pods.size());
  for (const Pod* pod : pods) moves.push_back(foresee(cluster, *pod));
  cluster.roll_back(before);
  return moves;
}

void forget(Cluster& cluster, const NodeEntry& node) {
  lose_pods(cluster, node, fmt::format("its node {} was removed", node.name()), false);
  for (const VolumeId id : std::set(node.volumes)) cluster.erase_volume(id);
  cluster.note(EventType::NodeRemoved, node.name(), "removed from the cluster");
  cluster.erase_node(node.name());
}

}  // namespace

std::vector<PlannedMove> drain(Cluster& cluster, const NodeEntry& node, const DrainOptions& options) {
  if (options.keep_pods) {
    cordon(cluster, node, true);
    return {};
  }
  if (node.record.scheduling != Scheduling::Drained) {
    if (node.record.scheduling != Scheduling::Draining)
      cluster.note(EventType::NodeDraining, node.name(), "cordoned; its pods are being moved");
    cluster.edit(node.record, [&](Node& record) {
      record.scheduling = Scheduling::Draining;
      record.drain_forced = record.drain_forced || options.force;
      if (options.deadline) record.drain_deadline = cluster.now() + *options.deadline;
    });
  }
  return foresee(cluster, node);
}

void force_off(Cluster& cluster, const Pod& pod) {
  if (pod.replaces == 0) std::ignore = ensure_successor(cluster, pod, Cause::Drain);
  stop_pod(cluster, pod, "the drain of its node would wait no longer");
}

void advance_drain(Cluster& cluster, const std::string& name) {
  const NodeEntry* node = cluster.find_node(name);
  if (node == nullptr || node->record.scheduling != Scheduling::Draining) return;
  const auto any_pod = [&](auto test) { return std::ranges::any_of(cluster.pods(node->pods), test); };
  const bool overdue = node->record.drain_deadline.value_or(Time::max()) <= cluster.now();
  const bool others_left = any_pod([](const Pod* pod) { return pod->live() && pod->home.empty(); });
  for (const Pod* pod : cluster.pods(node->pods)) {
    if (!pod->active()) continue;
    // No move is ever tried for these, so a forced drain has nothing to wait for.
    const Deployment& owner = cluster.owner(*pod);
    const bool immovable =
        owner.spec.kind == Kind::Batch || owner.recovered || node->record.status != NodeStatus::Ready;
    if (!pod->home.empty()) {
      if (!others_left) stop_pod(cluster, *pod, "its node is drained");
    } else if (overdue || (node->record.drain_forced && immovable)) {
      force_off(cluster, *pod);
    }
  }
  if (any_pod([](const Pod* pod) { return pod->live(); })) return;

  cluster.edit(node->record, [](Node& record) {
    record.scheduling = Scheduling::Drained;
    record.drain_deadline.reset();
    record.drain_forced = false;
  });
  cluster.note(EventType::NodeDrained, name, "no pod is left on it");
  if (node->record.leaving) forget(cluster, *node);
}

Result<std::vector<PlannedMove>> remove_node(Cluster& cluster, const NodeEntry& node, bool force) {
  if (node.record.role == Role::Master)
    return fail(ErrorCode::Conflict, "{} is the server's own node; it can be drained, but not removed", node.name());
  const auto volumes =
      std::ranges::count_if(node.volumes, [&](VolumeId id) { return cluster.volumes().at(id).binds(); });
  if (volumes > 0 && !force) {
    return fail(ErrorCode::Conflict,
                "{} holds the volumes of {}; --force removes it and lets them start empty elsewhere", node.name(),
                counted(volumes, "replica"));
  }
  if (force || node.record.scheduling == Scheduling::Drained) {
    forget(cluster, node);
    return std::vector<PlannedMove>{};
  }
  cluster.edit(node.record, [](Node& record) { record.leaving = true; });
  return drain(cluster, node, {});
}

}  // namespace berth
