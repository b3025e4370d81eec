#include "control/reconcile/destination.h"

#include "control/reconcile/pod_steps.h"
#include "placement/shortage.h"

namespace berth {

using Extent = PlacementView::Without::Extent;

std::optional<Refusal> move_refusal(Cluster& cluster, PlacementView& view, const Pod& old, const NodeEntry& node) {
  view.focus_on(old);
  const bool same_node = &node == &cluster.node(old.node);
  const PlacementView::Without leaving(view, old, same_node ? Extent::SoftRules : Extent::AllRules);
  return view.refusal(node, same_node && !old.home.empty());
}

std::optional<Choice> best_destination(Cluster& cluster, PlacementView& view, const Pod& old, bool may_stay,
                                       NodeSet excluded) {
  view.focus_on(old);
  const NodeEntry& here = cluster.node(old.node);
  if (!may_stay || move_refusal(cluster, view, old, here)) excluded.set(here.id);
  const PlacementView::Without leaving(view, old, Extent::AllRules);
  return view.choose(nodes_to_avoid(old, cluster.now()), excluded);
}

std::string no_destination(Cluster& cluster, PlacementView& view, const Pod& old) {
  view.focus_on(old);
  NodeSet others = cluster.fleet().workers();
  others.set(cluster.node(old.node).id, false);
  if (others.count() == 0) return "there is no other worker";
  const PlacementView::Without leaving(view, old, Extent::AllRules);
  return find_shortage(view.ranking(), others).message;
}

const Pod& plan_move(Cluster& cluster, PlacementView& view, const Pod& old, Choice choice, Cause cause, bool canary) {
  Pod next = successor_of(cluster, old, cause);
  if (canary) {
    next.canary = true;
    next.version = view.deployment().version;
    next.inherited = {};
  }
  next.node = cluster.node(choice.node).name();
  next.arriving = true;
  next.replaces = old.id;
  if (cause != Cause::Update) next.moved_at = cluster.now();
  const PodId id = next.id;
  view.update({old.id, id}, [&] {
    cluster.edit(old, [&](Pod& leaving) { leaving.replaced_by = id; });
    cluster.put(std::move(next));
  });
  view.record(cluster.pod(id), &choice);
  return cluster.pod(id);
}

}  // namespace berth
