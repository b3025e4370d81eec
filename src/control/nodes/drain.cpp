#include "control/nodes/drain.h"

#include <algorithm>

#include "control/nodes/lost_pods.h"
#include "control/reconcile/pod_steps.h"

namespace berth {

bool yields_to_drains(const Spec& spec) {
  return spec.kind == Kind::Batch && spec.update.max_disrupted.value_or(0) > 0 && !spec.rules.never_replaced;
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
    } else if (overdue || (node->record.drain_forced && immovable) || yields_to_drains(owner.spec)) {
      stop_for_drain(cluster, *pod);
    }
  }
  if (any_pod([](const Pod* pod) { return pod->live(); })) return;

  cluster.edit(node->record, [](Node& record) {
    record.scheduling = Scheduling::Drained;
    record.drain_deadline.reset();
    record.drain_forced = false;
  });
  cluster.note(EventType::NodeDrained, name, "no pod is left on it");
  if (node->record.leaving) forget_node(cluster, *node);
}

void forget_node(Cluster& cluster, const NodeEntry& node) {
  lose_pods(cluster, node, fmt::format("its node {} was removed", node.name()), false);
  for (const VolumeId id : std::set(node.volumes)) cluster.erase(cluster.volumes().at(id));
  cluster.note(EventType::NodeRemoved, node.name(), "removed from the cluster");
  cluster.erase(node.record);
}

}  // namespace berth
