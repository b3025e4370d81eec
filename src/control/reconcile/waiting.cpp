#include "control/reconcile/waiting.h"

namespace berth {
namespace {

constexpr Duration kEasingInterval = 1s;

/// Also marks the deployments that hold room on them. Returns those of the nodes that take pods.
std::vector<NodeId> take_loosened(Cluster& cluster) {
  Agenda& agenda = cluster.agenda();
  std::vector<NodeId> loosened;
  const auto take = [&](const NodeEntry& node) {
    if (node.takes_pods()) loosened.push_back(node.id);
    if (cluster.pods_by_state()[static_cast<std::size_t>(PodState::Pending)] == 0) return;
    for (const PodId id : node.pods) {
      if (const Pod& pod = cluster.pod(id); pod.held()) agenda.mark(cluster.owner(pod));
    }
  };
  for (const std::string& name : std::exchange(agenda.loosened, {})) {
    if (const NodeEntry* node = cluster.find_node(name)) take(*node);
  }
  if (agenda.eased.empty() || cluster.now() < agenda.next_easing) return loosened;
  agenda.next_easing = cluster.now() + kEasingInterval;
  agenda.eased_lately = true;
  for (const NodeId id : std::exchange(agenda.eased, {})) take(cluster.node(id));
  return loosened;
}

void wake_for_room(Cluster& cluster, const std::vector<NodeId>& nodes, bool pods_left) {
  const Fleet& fleet = cluster.fleet();
  std::array<double, kDimensions.size()> most{};
  for (const NodeId node : nodes) {
    for (const Dimension d : kDimensions) most[d] = std::max(most[d], fleet.room(node, d));
  }
  for (const auto& [key, hope] : cluster.agenda().hopeful) {
    const auto within = [&, &pod = *hope.pod](Dimension d) { return static_cast<double>(pod.resources[d]) <= most[d]; };
    const auto helps = [&, &hope = hope](NodeId node) {
      return (!hope.nodes || hope.nodes->has(node)) && fleet.has_room(node, *hope.pod);
    };
    if ((pods_left && hope.awaits == Awaits::AnyChange) ||
        (std::ranges::all_of(kDimensions, within) && std::ranges::any_of(nodes, helps))) {
      cluster.agenda().mark(cluster.deployment(key).record);
    }
  }
}

}  // namespace

void note_waiting(const Pass& pass) {
  Agenda& agenda = pass.cluster.agenda();
  const Deployment& deployment = pass.deployment();
  const std::string key = deployment.spec.key();
  agenda.stop_waiting(key);
  if (pass.awaits == Awaits::Nothing) return;
  agenda.waiting.insert(key);
  if (!pass.hopes || pass.hopes->count() > 0)
    agenda.hopeful[key] = {pass.awaits, deployment.templates.at(deployment.version_to_run()), pass.hopes};
}

void wake_waiting(Cluster& cluster) {
  Agenda& agenda = cluster.agenda();
  const bool pods_left = !agenda.loosened.empty();
  const std::vector<NodeId> loosened = take_loosened(cluster);
  if (std::exchange(agenda.reshaped, false)) {
    std::ignore = cluster.fleet().by_name();  // Now, so that the next request does not wait for the sorting.
    for (const std::string& key : cluster.system_deployments()) agenda.mark(cluster.deployment(key).record);
    for (const std::string& key : agenda.waiting) agenda.mark(cluster.deployment(key).record);
  } else if (pods_left || !loosened.empty()) {
    wake_for_room(cluster, loosened, pods_left);
  }
}

void wake_for_lower_use(Cluster& cluster) {
  if (!std::exchange(cluster.agenda().eased_lately, false)) return;
  for (const auto& [key, hope] : cluster.agenda().hopeful) {
    if (hope.awaits == Awaits::AnyChange) cluster.agenda().mark(cluster.deployment(key).record);
  }
}

}  // namespace berth
