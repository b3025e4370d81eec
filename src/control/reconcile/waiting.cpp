#include "control/reconcile/waiting.h"

namespace berth {
namespace {

constexpr Duration kUseCheckInterval = 1s;

/// Clears the nodes that have gained room from the agenda, and returns those that take pods. Deployments that hold room
/// on any become due.
std::vector<NodeId> take_nodes_with_more_room(Cluster& cluster) {
  Agenda& agenda = cluster.agenda();
  std::vector<NodeId> freed;
  const auto take = [&](const NodeEntry& node) {
    if (node.takes_pods()) freed.push_back(node.id);
    if (cluster.tables().pods.by_state()[static_cast<std::size_t>(PodState::Pending)] == 0) return;
    for (const PodId id : node.pods) {
      if (const Pod& pod = cluster.pod(id); pod.held()) agenda.mark_due(cluster.owner(pod));
    }
  };
  for (const std::string& name : std::exchange(agenda.room_freed, {})) {
    if (const NodeEntry* node = cluster.find_node(name)) take(*node);
  }
  if (agenda.use_fell.empty() || cluster.now() < agenda.next_use_check) return freed;
  agenda.next_use_check = cluster.now() + kUseCheckInterval;
  agenda.use_fell_lately = true;
  for (const NodeId id : std::exchange(agenda.use_fell, {})) take(cluster.node(id));
  return freed;
}

void wake_for_room(Cluster& cluster, const std::vector<NodeId>& nodes, bool pods_left) {
  const Fleet& fleet = cluster.fleet();
  std::array<double, kDimensions.size()> most{};
  for (const NodeId node : nodes) {
    for (const Dimension d : kDimensions) most[d] = std::max(most[d], fleet.room(node, d));
  }
  for (const auto& [key, condition] : cluster.agenda().wake_conditions) {
    const auto within = [&, &pod = *condition.pod](Dimension d) {
      return static_cast<double>(pod.resources[d]) <= most[d];
    };
    const auto helps = [&, &condition = condition](NodeId node) {
      return (!condition.nodes || condition.nodes->has(node)) && fleet.has_room(node, *condition.pod);
    };
    if ((pods_left && condition.awaits == Awaits::AnyChange) ||
        (std::ranges::all_of(kDimensions, within) && std::ranges::any_of(nodes, helps))) {
      cluster.agenda().mark_due(cluster.deployment(key).record);
    }
  }
}

/// With fewer nodes to compare, a rule of evenness may allow what it did not. Room that is kept may have to move,
/// and the reason for a blocked move counts the closed nodes.
void wake_for_closed_nodes(Cluster& cluster) {
  Agenda& agenda = cluster.agenda();
  for (const std::string& key : cluster.tables().deployments.system()) agenda.mark_due(cluster.deployment(key).record);
  for (const auto& [line, claim] : agenda.claims) {
    if (const DeploymentEntry* entry = cluster.find_deployment(claim.deployment)) agenda.mark_due(entry->record);
  }
  for (const std::string& key : agenda.waiting) {
    const DeploymentEntry& entry = cluster.deployment(key);
    const Rules& rules = entry.record.spec.rules;
    if (!entry.status.blocked.empty() || std::ranges::any_of(rules.spreads, &Spread::max_skew) ||
        std::ranges::count(rules.neighbours, Relation::EvenWith, &NeighbourRule::relation) > 0)
      agenda.mark_due(entry.record);
  }
}

}  // namespace

void note_waiting(const ReconcilePass& pass) {
  Agenda& agenda = pass.cluster.agenda();
  const Deployment& deployment = pass.deployment();
  const std::string key = deployment.spec.key();
  agenda.stop_waiting(key);
  if (pass.awaits == Awaits::Nothing) return;
  agenda.waiting.insert(key);
  for (const Spec* other : pass.cluster.tables().deployments.neighbours().related_to(deployment.spec))
    agenda.dependents[other->key()].insert(key);
  if (!pass.awaited_nodes || pass.awaited_nodes->count() > 0)
    agenda.wake_conditions[key] = {pass.awaits, deployment.templates.at(deployment.version_to_run()),
                                   pass.awaited_nodes};
}

void wake_waiting(Cluster& cluster) {
  Agenda& agenda = cluster.agenda();
  const bool pods_left = !agenda.room_freed.empty();
  const std::vector<NodeId> freed = take_nodes_with_more_room(cluster);
  if (std::exchange(agenda.nodes_closed, false)) wake_for_closed_nodes(cluster);
  if (std::exchange(agenda.nodes_changed, false)) {
    std::ignore = cluster.fleet_for_ranking().by_name();  // Sorted now, so that no request waits for it.
    for (const std::string& key : cluster.tables().deployments.system())
      agenda.mark_due(cluster.deployment(key).record);
    for (const std::string& key : agenda.waiting) agenda.mark_due(cluster.deployment(key).record);
  } else if (pods_left || !freed.empty()) {
    wake_for_room(cluster, freed, pods_left);
  }
}

void wake_for_lower_use(Cluster& cluster) {
  if (!std::exchange(cluster.agenda().use_fell_lately, false)) return;
  for (const auto& [key, condition] : cluster.agenda().wake_conditions) {
    if (condition.awaits == Awaits::AnyChange) cluster.agenda().mark_due(cluster.deployment(key).record);
  }
}

}  // namespace berth
