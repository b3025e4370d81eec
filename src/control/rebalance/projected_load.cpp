#include "control/rebalance/projected_load.h"

#include <algorithm>

#include "control/reconcile/pod_steps.h"

namespace berth {

Resources load_of(const Cluster& cluster, const Pod& pod) {
  const Resources& request = cluster.template_of(pod).resources;
  const auto& measured = cluster.node(pod.node).contact.above_request;
  const auto use = measured.find(pod.id);
  if (use == measured.end()) return {request.cpu, request.memory};
  return {std::max(request.cpu, use->second.cpu), std::max(request.memory, use->second.memory)};
}

ProjectedLoad::ProjectedLoad(Cluster& cluster) : cluster_(cluster), load_(cluster.fleet().size()), pods_(load_.size()) {
  Resources most_load;
  for (const NodeEntry* node : cluster.nodes()) {
    add_node(*node);
    if (cluster.fleet().open().has(node->id)) by_utilisation_.emplace(utilisation(node->id), node->id);
    for (const Dimension d : {kCpu, kMemory}) {
      const std::int64_t capacity = cluster.occupancy(*node).capacity[d];
      largest_[d] = std::max(largest_[d], capacity > 0 ? capacity : INT64_MAX);
      most_load[d] = std::max(most_load[d], load_[node->id][d]);
    }
  }
  for (const Dimension d : {kCpu, kMemory}) largest_[d] = most_load[d] > 0 ? largest_[d] : 0;
}

double ProjectedLoad::least_rise(const Resources& load) const {
  std::optional<double> least;
  for (const Dimension d : {kCpu, kMemory}) {
    if (largest_[d] == 0) continue;
    const double rise = static_cast<double>(load[d]) / static_cast<double>(largest_[d]);
    least = std::min(least.value_or(rise), rise);
  }
  return std::max(0.0, least.value_or(0) - kRoundingError);
}

void ProjectedLoad::add_node(const NodeEntry& node) {
  Resources& load = load_[node.id] = cluster_.occupancy(node).taken();
  pods_[node.id] = node.record.other_pods;
  for (const PodId id : node.pods) {
    const Pod& pod = cluster_.pod(id);
    if (is_departing(cluster_, pod)) {
      load.add(load_of(cluster_, pod), -1);
    } else if (!pod.finished() && pod.home.empty()) {
      ++pods_[node.id];
      if (pod.replaces == 0) continue;
      // The new pod of a move will use what its old pod does, which may be more than its request.
      load.add(load_of(cluster_, cluster_.pod(pod.replaces)));
      load.add(cluster_.template_of(pod).resources, -1);
    }
  }
}

double ProjectedLoad::utilisation_after(NodeId node, const Resources& load, int times) const {
  const Resources& base = load_[node];
  return berth::utilisation(
      {{base.cpu.value + load.cpu.value * times}, {base.memory.value + load.memory.value * times}},
      cluster_.occupancy(cluster_.node(node)).capacity);
}

double ProjectedLoad::mean_utilisation() const {
  Resources load;
  Resources capacity;
  for (const auto& [share, node] : by_utilisation_) {
    load.add(load_[node]);
    capacity.add(cluster_.occupancy(cluster_.node(node)).capacity);
  }
  return berth::utilisation(load, capacity);
}

void ProjectedLoad::shift(const Resources& load, NodeId from, NodeId to) {
  for (const auto& [node, times] : {std::pair(from, -1), std::pair(to, 1)}) {
    by_utilisation_.erase({utilisation(node), node});
    load_[node].add(load, times);
    pods_[node] += times;
    by_utilisation_.emplace(utilisation(node), node);
  }
}

}  // namespace berth
