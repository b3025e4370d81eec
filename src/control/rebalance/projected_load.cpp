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
  Resources open_load;
  Resources open_capacity;
  const std::vector<const NodeEntry*> nodes = cluster.nodes();
  for (const NodeEntry* node : nodes) {
    load_[node->id] = cluster.occupancy(*node).taken();
    pods_[node->id] = cluster.occupancy(*node).pods;
  }
  for (const auto& [key, entry] : cluster.deployments()) {
    cluster.count_steps(1 + entry.unsteady.size());
    for (const PodId id : entry.record.spec.kind == Kind::System ? entry.pods : entry.unsteady)
      allow_for(cluster.pod(id));
  }
  for (const NodeEntry* node : nodes) {
    if (cluster.fleet().open().has(node->id)) {
      by_utilisation_.emplace(utilisation(node->id), node->id);
      open_load.add(load_[node->id]);
      open_capacity.add(cluster.occupancy(*node).capacity);
    }
    for (const Dimension d : {kCpu, kMemory}) {
      const std::int64_t capacity = cluster.occupancy(*node).capacity[d];
      largest_[d] = std::max(largest_[d], capacity > 0 ? capacity : INT64_MAX);
      most_load[d] = std::max(most_load[d], load_[node->id][d]);
    }
  }
  for (const Dimension d : {kCpu, kMemory}) largest_[d] = most_load[d] > 0 ? largest_[d] : 0;
  mean_utilisation_ = berth::utilisation(open_load, open_capacity);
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

void ProjectedLoad::allow_for(const Pod& pod) {
  if (!takes_room(pod)) return;
  const NodeId node = cluster_.node(pod.node).id;
  const bool departs = is_departing(cluster_, pod);
  if (departs || !pod.home.empty()) --pods_[node];
  if (departs) return load_[node].add(load_of(cluster_, pod), -1);
  if (!pod.home.empty() || pod.replaces == 0) return;
  // The new pod of a move will use what its old pod does, which may be more than its request.
  load_[node].add(load_of(cluster_, cluster_.pod(pod.replaces)));
  load_[node].add(cluster_.template_of(pod).resources, -1);
}

double ProjectedLoad::utilisation_after(NodeId node, const Resources& load, int times) const {
  const Resources& capacity = cluster_.tables().nodes.occupancy(node).capacity;
  const auto share = [&](Dimension d) { return share_of(load_[node][d] + load[d] * times, capacity[d]); };
  return std::max(share(kCpu), share(kMemory));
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
