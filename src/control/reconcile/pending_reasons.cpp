#include "control/reconcile/pending_reasons.h"

#include "control/reconcile/admission.h"
#include "control/reconcile/gates.h"
#include "control/reconcile/kept_room.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/restored.h"
#include "placement/gang.h"
#include "placement/remedy.h"
#include "placement/shortage.h"

namespace berth {

Shortage PendingReasons::why_not_admitted() {
  const Spec& spec = view_.deployment().spec;
  if (spec.parallelism > 0 && within_parallelism(spec, ShortRoster(cluster_, cluster_.deployment(spec.key()))) == 0)
    return {{}, fmt::format("queued: its parallelism is {}", spec.parallelism)};
  std::string quota = quota_obstacle(cluster_, view_.deployment(), view_.demand().pod.gang ? spec.replicas : 1, {});
  return quota.empty() ? Shortage() : Shortage{{{"quota", 1}}, std::move(quota), "quota"};
}

Shortage PendingReasons::why_no_node() {
  const Spec& spec = view_.deployment().spec;
  const auto find = [&] {
    return view_.demand().pod.gang ? gang_shortage(view_.ranking(), spec.replicas)
                                   : find_shortage(view_.ranking_for_fit());
  };
  const Shortage plain = find();
  const KeptRoom kept(cluster_, cluster_.deployment(spec.key()));
  Shortage shortage = kept.empty() ? plain : find();
  if (shortage == plain) return shortage;
  shortage.message += kept.remark();
  if (!shortage.summary.empty()) shortage.summary += kept.remark();
  return shortage;
}

Shortage PendingReasons::of(const Pod& pod) {
  const auto waiting = [](std::string message) { return Shortage{{}, std::move(message)}; };
  if (lacks_spec(view_.deployment())) return waiting(std::string(kRecovered));
  if (is_held_entirely(view_.deployment())) return waiting(cluster_.deployment(pod.deployment).status.waits_for);
  if (pod.replaces != 0) return waiting(fmt::format("waits for its turn to move to {}", pod.node));
  if (stays_gone(view_.deployment(), pod)) return waiting(kNeverReplaced);
  view_.focus_on(pod);
  const Volume* volume = binding_of(cluster_, pod, cluster_.template_of(pod));
  const NodeEntry* node = own_node(cluster_, pod, volume);
  if (!admission_) admission_ = why_not_admitted();
  if (pod.homeless() && !admission_->message.empty()) return *admission_;
  if (node == nullptr) {
    if (!common_ || view_.replicas_differ()) common_ = why_no_node();
    const bool held_up = pod.cause == Cause::Restore && view_.choose(pod.left);
    return held_up ? waiting("waits for every node to report since the restore") : *common_;
  }

  const PlacementView::Without own_hold(view_, pod, PlacementView::Without::Extent::RulesAndRoom);
  const auto refusal = view_.refusal(*node, true);
  const bool for_room = !refusal || refusal->is_for_room();
  if (volume != nullptr && volume->state == VolumeState::Missing) {
    return {{{"volume", 1}},
            fmt::format("{} no longer has its volume; `berth pod migrate {} --discard-volumes` starts it empty",
                        node->name(), pod.name())};
  }
  if (!refusal || (pod.held() && for_room))
    return waiting(fmt::format("waits for pods to stop, to start on {}", node->name()));
  if (volume != nullptr) return {{{"volume", 1}}, "its volume binds it, and " + view_.describe(*node, *refusal)};
  NodeSet only;
  only.set(node->id);
  return {find_shortage(view_.ranking(), only).reasons, view_.describe(*node, *refusal)};
}

Shortage PendingReasons::with_remedy(const Pod& pod) {
  Shortage shortage = of(pod);
  if (shortage.cause == "quota") {
    shortage.remedy = fmt::format("Raise the quota with berth project set {}, or stop other pods of the project.",
                                  view_.deployment().spec.project);
  }
  // One that counts no nodes only waits its turn, and room for one pod does not start a gang.
  if (shortage.reasons.empty() || !shortage.remedy.empty() || view_.demand().pod.gang) return shortage;
  NodeSet nodes = cluster_.fleet().workers();
  std::optional<KeptRoom> kept;
  if (const NodeEntry* own = own_node(cluster_, pod, binding_of(cluster_, pod, cluster_.template_of(pod)))) {
    NodeSet only;
    only.set(own->id);
    nodes.keep(only);
  } else {
    kept.emplace(cluster_, cluster_.deployment(pod.deployment));
  }
  const PlacementView::Without own_hold(view_, pod, PlacementView::Without::Extent::RulesAndRoom);
  shortage.remedy = find_remedy(view_.ranking(), nodes);
  return shortage;
}

}  // namespace berth
