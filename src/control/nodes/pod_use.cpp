#include "control/nodes/pod_use.h"

#include <algorithm>
#include <iterator>

namespace berth {

void take_pod_use(Cluster& cluster, const NodeEntry& node, const Heartbeat& heartbeat) {
  AgentContact& contact = cluster.contact(node);
  contact.pod_use_heard = cluster.now();
  contact.pod_use.clear();
  std::ranges::copy_if(heartbeat.pods, std::back_inserter(contact.pod_use),
                       [&](const MeasuredUse& pod) { return node.pods.contains(pod.id); });
  std::ranges::sort(contact.pod_use, {}, &MeasuredUse::id);
}

const MeasuredUse* measured_use(const Cluster& cluster, const Pod& pod) {
  if (!pod.live()) return nullptr;
  const NodeEntry& node = cluster.node(pod.node);
  if (node.record.status != NodeStatus::Ready) return nullptr;
  const auto found = std::ranges::lower_bound(node.contact.pod_use, pod.id, {}, &MeasuredUse::id);
  return found != node.contact.pod_use.end() && found->id == pod.id ? &*found : nullptr;
}

void sort_by_cpu_use(const Cluster& cluster, std::vector<PodId>& pods) {
  std::vector<MeasuredUse> all;
  all.reserve(pods.size());
  for (const PodId id : pods) {
    const MeasuredUse* use = measured_use(cluster, cluster.pod(id));
    all.push_back(use != nullptr ? *use : MeasuredUse{id, {-1}});
  }
  std::ranges::stable_sort(all, std::greater(), &MeasuredUse::cpu);
  std::ranges::transform(all, pods.begin(), &MeasuredUse::id);
}

}  // namespace berth
