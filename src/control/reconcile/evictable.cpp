#include "control/reconcile/evictable.h"

#include "control/reconcile/pod_steps.h"

namespace berth {

Evictable::Evictable(const Cluster& cluster, const Spec& spec, int pods)
    : cluster_(cluster),
      spec_(spec),
      is_owed_(cluster.shares().is_owed(spec.project, amounts_of(spec.pod.resources, pods))) {}

bool Evictable::any() const {
  if (spec_.rules.never_preempts) return false;
  return is_owed_ || cluster_.tables().deployments.lowest_priority() <= spec_.priority - kPriorityGap;
}

bool Evictable::is_needed_nearby(const Spec& other) {
  if (!cluster_.tables().deployments.neighbours().has_rules()) return false;
  if (starting_.insert(&spec_).second) {
    for (const Pod* pod : cluster_.pods(cluster_.tables().pods.held_with_neighbours())) {
      const Spec& owner = cluster_.owner(*pod).spec;
      if (owner.priority >= spec_.priority && has_stopping_pods(cluster_, cluster_.node(pod->node)))
        starting_.insert(&owner);
    }
  }
  return std::ranges::any_of(starting_, [&](const Spec* starting) {
    return std::ranges::any_of(starting->rules.neighbours, [&](const NeighbourRule& rule) {
      return rule.relation == Relation::Near && rule.is_required() && rule.pods.selects(other, starting->project);
    });
  });
}

bool Evictable::take(const Pod& pod) {
  if (!pod.active() || pod.volume != 0 || !pod.home.empty()) return false;
  const Spec& other = cluster_.owner(pod).spec;
  if (other.priority > highest_priority() || is_needed_nearby(other)) return false;
  if (other.priority <= spec_.priority - kPriorityGap) return true;
  if (other.project == spec_.project || pod.replaced_by != 0 || pod.replaces != 0) return false;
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
