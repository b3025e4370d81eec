#include "control/reconcile/evictable.h"

namespace berth {

Evictable::Evictable(const Cluster& cluster, const Spec& spec, int pods)
    : cluster_(cluster),
      spec_(spec),
      is_owed_(cluster.shares().is_owed(spec.project, amounts_of(spec.pod.resources, pods))) {}

bool Evictable::any() const {
  if (spec_.rules.never_preempts) return false;
  return is_owed_ || cluster_.tables().deployments.lowest_priority() <= spec_.priority - kPriorityGap;
}

bool Evictable::take(const Pod& pod) {
  if (!pod.active() || pod.volume != 0 || !pod.home.empty()) return false;
  const Spec& other = cluster_.owner(pod).spec;
  if (other.priority <= spec_.priority - kPriorityGap) return true;
  if (!is_owed_ || other.priority > spec_.priority || other.project == spec_.project || pod.replaced_by != 0 ||
      pod.replaces != 0)
    return false;
  if (gangs_.contains(pod.deployment)) return true;
  const Amounts request = amounts_of(cluster_.template_of(pod).resources, std::max(1, pod.extras->gang_size));
  Amounts& taken = taken_[other.project];
  if (!cluster_.shares().is_borrowed(other.project, request, taken)) return false;
  add_to(taken, request);
  if (pod.extras->gang_size > 0) gangs_.insert(pod.deployment);
  return true;
}

std::vector<const Pod*> Evictable::on(const NodeEntry& node) {
  std::vector<const Pod*> pods = cluster_.pods(node.pods);
  if (is_owed_) {
    std::ranges::sort(pods, std::greater(), [&](const Pod* pod) {
      const Amounts request = amounts_of(cluster_.template_of(*pod).resources);
      return std::tuple(request[kGpu], request[kCpu], request[kMemory], pod->id);
    });
  }
  std::erase_if(pods, [&](const Pod* pod) { return !take(*pod); });
  std::ranges::sort(pods, {}, &Pod::id);
  return pods;
}

}  // namespace berth
