#include "control/rebalance/rebalance_plan.h"

#include <set>

#include "control/reconcile/pod_steps.h"

namespace berth {
namespace {

constexpr std::size_t kMostViewsCached = 256;

}  // namespace

std::optional<MovablePod> RebalancePlan::as_movable(const Pod& pod) const {
  const bool planned = pod.id >= first_planned_;
  if (!planned && !limits_.may_move(pod)) return std::nullopt;
  const Pod& running = planned ? cluster_.pod(pod.replaces) : pod;
  return MovablePod{&running, cluster_.node(pod.node).id, load_of(cluster_, running)};
}

PlacementView& RebalancePlan::view_of(const std::string& deployment) {
  if (views_.size() >= kMostViewsCached && !views_.contains(deployment)) views_.clear();
  auto& view = views_[deployment];
  if (!view) view = std::make_unique<PlacementView>(cluster_, cluster_.deployment(deployment));
  return *view;
}

void RebalancePlan::move(const MovablePod& movable, NodeId to, const std::string& why) {
  const Pod& pod = *movable.pod;
  PlacementView& view = view_of(pod.deployment);
  if (pod.replaced_by != 0)
    view.update({pod.id, pod.replaced_by}, [&] { stop_pod(cluster_, cluster_.pod(pod.replaced_by), ""); });
  if (cluster_.node(to).name() != pod.node) {
    view.restart_clock();
    plan_move(cluster_, view, pod, given_node(view.ranking(), to), Cause::Rebalance);
  }
  // The views of the other deployments in its anti-affinity group count this pod too, and are out of date.
  if (const std::string group = cluster_.owner(pod).spec.group(); !group.empty()) {
    for (const std::string& member : cluster_.tables().deployments.in_group(group)) {
      if (member != pod.deployment) views_.erase(member);
    }
  }
  load_.shift(movable.load, movable.node, to);
  steps_.push_back({movable, to, why});
}

void RebalancePlan::roll_back(const Savepoint& savepoint) {
  for (; steps_.size() > savepoint.steps; steps_.pop_back()) {
    load_.shift(steps_.back().movable.load, steps_.back().to, steps_.back().movable.node);
    views_.clear();
  }
  cluster_.roll_back(savepoint.cluster);
}

std::vector<PlannedMove> RebalancePlan::announce() {
  std::vector<PlannedMove> moves;
  std::set<PodId> seen;
  for (const Step& step : steps_) {
    const Pod& pod = *step.movable.pod;
    if (pod.replaced_by == 0 || !seen.insert(pod.id).second) continue;
    moves.push_back({pod.name(), pod.deployment, pod.node, cluster_.pod(pod.replaced_by).node, step.why});
  }
  for (const PlannedMove& move : moves) {
    cluster_.note(EventType::Rebalance, move.from,
                  fmt::format("{} is to move to {}: {}", move.pod, move.to, move.reason));
  }
  return moves;
}

}  // namespace berth
