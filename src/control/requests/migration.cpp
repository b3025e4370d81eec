#include "control/requests/migration.h"

#include "control/reconcile/pod_steps.h"
#include "control/reconcile/restored.h"
#include "control/requests/lookup.h"
#include "placement/shortage.h"

namespace berth {
namespace {

tl::unexpected<Error> cannot_move(const Pod& pod, const std::string& why) {
  return fail(ErrorCode::Conflict, "{} cannot be moved: {}", pod.name(), why);
}

Result<> check_movable(const Cluster& cluster, const Pod& pod, const Volume* volume, bool discard_volumes) {
  if (cluster.owner(pod).recovered) return cannot_move(pod, std::string(kRecovered));
  if (wanted_template(cluster.owner(pod)).gang)
    return cannot_move(pod, "a gang moves whole; drain the node, or change its rules");
  if (!pod.home.empty()) return cannot_move(pod, "a system pod belongs to its node");
  if (!pod.active() && (!pod.pending() || volume == nullptr))
    return cannot_move(pod, fmt::format("it is {}", name_of(pod.state)));
  if (pod.replaced_by != 0 || pod.replaces != 0 || (pod.arriving && pod.active()))
    return cannot_move(pod, "it is already being moved");
  if (volume != nullptr && !discard_volumes) {
    return cannot_move(pod, fmt::format("its volume binds it to {}; --discard-volumes starts it empty", volume->node));
  }
  if (pod.active() && !cluster.mode().moves_pods())
    return cannot_move(pod, "the server is in single mode, so there is no other node");
  return {};
}

/// Migrates a pending pod away from its volume. Nothing runs that must be moved, so its room is just held on the new
/// node.
Result<PlannedMove> start_empty(Cluster& cluster, const Pod& pod, const Volume& volume, const NodeEntry* target) {
  PlacementView view(cluster, cluster.deployment(pod.deployment));
  view.focus_on(pod);
  std::optional<Choice> choice;
  {
    const PlacementView::Without own_hold(view, pod, PlacementView::Without::Extent::RulesAndRoom);
    const auto refusal = target == nullptr ? std::nullopt : view.refusal(*target, false);
    if (refusal) return cannot_move(pod, view.describe(*target, *refusal));
    choice = target != nullptr ? given_node(view.ranking(), target->id) : view.choose(pod.left);
    if (!choice) return cannot_move(pod, find_shortage(view.ranking()).message);
  }
  PlannedMove move{pod.name(), pod.deployment, volume.node, cluster.node(choice->node).name(), "it starts empty"};
  cluster.edit(volume, [](Volume& record) { record.state = VolumeState::Abandoned; });
  cluster.edit(pod, [&](Pod& held) {
    held.node = move.to;
    held.cause = Cause::Migrate;
  });
  return move;
}

}  // namespace

Result<PlannedMove> migrate(Cluster& cluster, const Pod& pod, const std::string& target, bool discard_volumes) {
  const DeploymentEntry& entry = cluster.deployment(pod.deployment);
  const Volume* volume = binding_of(cluster, pod, wanted_template(entry.record));
  const auto node = target.empty() ? nullptr : require_node(cluster, target);
  if (!node) return propagate(node);
  if (const auto movable = check_movable(cluster, pod, volume, discard_volumes); !movable) return propagate(movable);
  if (pod.pending()) return start_empty(cluster, pod, *volume, *node);
  if (target == pod.node) return fail(ErrorCode::Conflict, "{} is already on {}", pod.name(), pod.node);

  PlacementView view(cluster, entry);
  std::optional<Choice> choice;
  if (*node == nullptr) {
    choice = best_destination(cluster, view, pod, false);
    if (!choice) return cannot_move(pod, no_destination(cluster, view, pod));
  } else if (const auto refusal = move_refusal(cluster, view, pod, **node)) {
    return cannot_move(pod, view.describe(**node, *refusal));
  } else {
    choice = given_node(view.ranking(), (*node)->id);
  }
  const Pod& next = plan_move(cluster, view, pod, std::move(*choice), Cause::Migrate);
  return PlannedMove{pod.name(), pod.deployment, pod.node, next.node, fmt::format("{} takes its place", next.name())};
}

}  // namespace berth
