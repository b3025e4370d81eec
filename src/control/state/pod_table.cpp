#include "control/state/pod_table.h"

#include <utility>

#include "model/prefetch.h"

namespace berth {

std::vector<int> drawn_ports(const Pod& pod, const PodTemplate& running) {
  std::vector<int> drawn;
  if (!pod.live()) return drawn;
  for (const Port& port : running.ports) {
    if (const int* host = port.host == 0 ? find_in(pod.ports, port.port) : nullptr) drawn.push_back(*host);
  }
  return drawn;
}

void PodTable::set(PodId id, Pod* pod) {
  Pod* before = pods_.find(id);
  if (before != nullptr) --by_state_[static_cast<std::size_t>(before->state)];
  if (pod != nullptr) ++by_state_[static_cast<std::size_t>(pod->state)];
  if (before != nullptr && pod != nullptr) count_restarts(*before, *pod);
  const bool progressed = before != nullptr && pod != nullptr && only_progressed(*before, *pod);
  const bool keeps_its_room = progressed && before->ports == pod->ports;
  if (keeps_its_room && is_steady(*before) == is_steady(*pod) && before->since == pod->since) {
    *before = std::move(*pod);
    return;
  }

  DeploymentEntry& owner = deployments_.at((pod != nullptr ? pod : before)->deployment);
  index_in_deployment(id, before, pod, owner);
  if (before != nullptr && !keeps_its_room) index_on_node(*before, owner.record, false);
  if (pod == nullptr) {
    pods_.erase(id);
    counted_restarts_.erase(id);
    return;
  }
  if (before != nullptr) *before = std::move(*pod);
  const Pod& stored = before != nullptr ? *before : pods_.add(std::move(*pod));
  if (!keeps_its_room) index_on_node(stored, owner.record, true);
}

void PodTable::load(std::map<PodId, Pod>& pods) {
  // Pods are put on their nodes a node at a time, since going from one node to another is what takes longest.
  boost::unordered_flat_map<std::string, std::vector<const Pod*>, std::hash<std::string>> by_node;
  while (!pods.empty()) {
    const Pod& pod = pods_.add(std::move(pods.extract(pods.begin()).mapped()));
    ++by_state_[static_cast<std::size_t>(pod.state)];
    index_in_deployment(pod.id, nullptr, &pod, deployments_.at(pod.deployment));
    by_node[pod.node].push_back(&pod);
  }
  for (const auto& [node, on_it] : by_node) {
    constexpr std::size_t kFetchedAhead = 8;
    for (std::size_t i = 0; i < on_it.size(); ++i) {
      if (i + kFetchedAhead < on_it.size()) fetch_into_cache(*on_it[i + kFetchedAhead]);
      index_on_node(*on_it[i], deployments_.at(on_it[i]->deployment).record, true);
    }
  }
}

void PodTable::index_in_deployment(PodId id, const Pod* before, const Pod* after, DeploymentEntry& owner) const {
  ++owner.roster_changes;
  if (before == nullptr || after == nullptr) set_member(owner.pods, id, after != nullptr);
  const bool was_unsteady = before != nullptr && !count_in_summary(*before, owner, false);
  const bool is_unsteady = after != nullptr && !count_in_summary(*after, owner, true);
  if (is_unsteady != was_unsteady) set_member(owner.unsteady, id, is_unsteady);
}

bool PodTable::count_in_summary(const Pod& pod, DeploymentEntry& owner, bool present) const {
  if (is_in_backlog(pod)) {
    owner.backlog.set(pod, present);
    return true;
  }
  if (!is_steady(pod)) return false;
  count_member(owner.steady.by_version, pod.version, present);
  if (owner.steady.index) owner.steady.index->set(pod, nodes_.at(pod.node).id, present);
  return true;
}

const SteadyPods::Index& PodTable::index_steady_pods(DeploymentEntry& deployment) const {
  std::unique_ptr<SteadyPods::Index>& index = deployment.steady.index;
  if (index) return *index;
  index = std::make_unique<SteadyPods::Index>();
  for (const PodId id : deployment.pods) {
    if (const Pod& pod = at(id); is_steady(pod)) index->set(pod, nodes_.at(pod.node).id, true);
  }
  return *index;
}

void PodTable::prefetch(const NodeEntry& node) const {
  for (const PodId id : node.pods) fetch_into_cache(at(id));
}

void PodTable::count_restarts(const Pod& before, const Pod& after) {
  if (after.restarts <= before.restarts) return;
  int& highest = counted_restarts_.try_emplace(after.id, before.restarts).first->second;
  if (after.restarts > highest)
    deployments_.at(after.deployment).restarts += after.restarts - std::exchange(highest, after.restarts);
}

void PodTable::index_on_node(const Pod& pod, const Deployment& owner, bool present) {
  if (!is_listed_on_node(pod)) return;
  NodeEntry& node = nodes_.at(pod.node);
  set_member(node.pods, pod.id, present);
  if (!takes_room(pod)) return;
  if (pod.held()) set_member(held_with_neighbours_, pod.id, present && !owner.spec.rules.neighbours.empty());
  const PodTemplate& running = owner.pod(pod.version);
  nodes_.reserve(node.id, running, pod.extras->gpus, present ? 1 : -1);
  if (counts_for_its_project(pod)) add_to(usage_[owner.spec.project], amounts_of(running.resources), present ? 1 : -1);
  for (const int port : drawn_ports(pod, running)) nodes_.hold_drawn_port(node.id, port, present);
}

}  // namespace berth
