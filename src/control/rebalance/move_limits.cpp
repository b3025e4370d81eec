#include "control/rebalance/move_limits.h"

#include <algorithm>

#include "control/reconcile/budget.h"
#include "control/reconcile/pod_steps.h"
#include "control/state/versions.h"

namespace berth {
namespace {

/// How long the timer leaves a pod alone after it was moved.
constexpr Duration kRestAfterAMove = 30min;
/// How long the timer keeps a deployment off a node on which one of its moves was given up.
constexpr Duration kFailedTargetAvoidedFor = 6h;

bool was_moved_lately(const Pod& pod, Time now) { return pod.moved_at && now - *pod.moved_at < kRestAfterAMove; }

bool writes_to_host(const PodTemplate& pod) {
  return std::ranges::any_of(pod.volumes, [](const Mount& volume) { return !volume.path.empty() && !volume.readonly; });
}

}  // namespace

MoveLimits::MoveLimits(Cluster& cluster, RebalanceTrigger trigger) : cluster_(cluster), trigger_(trigger) {
  for (const auto& [key, entry] : cluster.deployments()) {
    if (Budget::is_exhausted(cluster, entry)) out_of_budget_.insert(key);
    for (const PodId id : entry.pods) {
      cluster.count_steps(1);
      if (const Pod& pod = cluster.pod(id); is_listed_on_node(pod)) add_limits_of(pod);
    }
  }
  some_will_lapse_ = some_will_lapse_ || cluster.fleet().failing().count() > 0;
}

void MoveLimits::add_limits_of(const Pod& pod) {
  const Time now = cluster_.now();
  if (was_moved_lately(pod, now) || !nodes_to_avoid(pod, now).empty()) some_will_lapse_ = true;
  if (trigger_ != RebalanceTrigger::Timer) return;
  for (const Departure& departure : pod.left) {
    const NodeEntry* target = cluster_.find_node(departure.node);
    const bool was_a_move = departure.at == pod.moved_at;
    if (target == nullptr || !was_a_move || now - departure.at >= kFailedTargetAvoidedFor) continue;
    failed_targets_[pod.deployment].set(target->id);
    some_will_lapse_ = true;
  }
}

bool MoveLimits::may_move(const Pod& pod) const {
  if (!pod.healthy() || pod.arriving || pod.replaced_by != 0 || pod.volume != 0) return false;
  const Deployment& owner = cluster_.owner(pod);
  if (owner.spec.kind != Kind::Service || !owner.spec.rules.movable || owner.recovered || wanted_template(owner).gang)
    return false;
  const Rules& rules = owner.spec.rules;
  if (rules.never_replaced || !rules.neighbours.empty() || !rules.attachments.empty()) return false;
  if (writes_to_host(owner.pod(pod.version))) return false;
  if (!has_wanted_version(owner, pod) || out_of_budget_.contains(pod.deployment)) return false;
  if (trigger_ == RebalanceTrigger::Timer && was_moved_lately(pod, cluster_.now())) return false;
  // Cordoning promises that a node keeps its pods, and those of the master stay until it is drained.
  const NodeEntry& node = cluster_.node(pod.node);
  return node.takes_pods() && node.record.role != Role::Master;
}

NodeSet MoveLimits::avoided_by(const Pod& pod) const {
  const NodeSet* failed = find_in(failed_targets_, pod.deployment);
  NodeSet avoided = failed != nullptr ? *failed : NodeSet();
  for (const Departure& departure : nodes_to_avoid(pod, cluster_.now())) {
    if (const NodeEntry* node = cluster_.find_node(departure.node)) avoided.set(node->id);
  }
  return avoided;
}

}  // namespace berth
