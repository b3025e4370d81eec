#include "control/rebalance/move_trial.h"

#include <list>

#include "control/reconcile/pod_steps.h"

namespace berth {
namespace {

/// A running pod keeps its room until it has moved. The new pod of a move that is only planned can give up its room
/// too.
PlacementView::Without take_out(const Cluster& cluster, PlacementView& view, const Pod& pod) {
  if (pod.replaced_by == 0) return {view, pod, PlacementView::Without::Extent::AllRules};
  return {view, cluster.pod(pod.replaced_by), PlacementView::Without::Extent::RulesAndRoom};
}

}  // namespace

MoveTrial::MoveTrial(RebalancePlan& plan, const MovablePod& movable)
    : plan_(plan),
      movable_(movable),
      view_(plan.view_of(movable.pod->deployment)),
      without_pod_(take_out(plan.cluster(), view_, *movable.pod)),
      avoided_(plan.limits().avoided_by(*movable.pod)),
      here_(view_.ranking().rank(movable.node)) {
  plan.cluster().count_steps(1);
  avoided_.set(movable.node);
}

std::optional<Rank> MoveTrial::rank_if_allowed(NodeId node) {
  if (avoided_.has(node)) return std::nullopt;
  const Rank there = ranking().rank(node);
  if (here_.beats_on_rules(there)) return std::nullopt;
  if (plan_.load().utilisation_with(node, movable_.load) > plan_.highest_utilisation()) return std::nullopt;

  const Cluster& cluster = plan_.cluster();
  const Pod& pod = *movable_.pod;
  using Extent = PlacementView::Without::Extent;
  std::list<PlacementView::Without> gone;
  // A pod that already has a planned move may not wait for other moves, since those may be waiting for its room.
  // For the same reason it may stay where it is only if that room has not been promised.
  if (pod.replaced_by != 0) {
    gone.emplace_back(view_, pod, cluster.node(node).name() == pod.node ? Extent::RulesAndRoom : Extent::AllRules);
    return ranking().refusal(node) ? std::nullopt : std::optional(there);
  }
  const auto refusal = ranking().refusal(node);
  if (!refusal || !refusal->is_for_room()) return refusal ? std::nullopt : std::optional(there);
  for (const Pod* other : pods_to_wait_for(cluster, view_.deployment(), cluster.node(node)))
    gone.emplace_back(view_, *other, Extent::RulesAndRoom);
  return ranking().refusal(node) ? std::nullopt : std::optional(there);
}

}  // namespace berth
