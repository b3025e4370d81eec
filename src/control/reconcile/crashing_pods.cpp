#include "control/reconcile/crashing_pods.h"

#include "control/reconcile/admission.h"
#include "control/reconcile/placement_view.h"
#include "control/reconcile/pod_steps.h"
#include "model/restart.h"

namespace berth {

void relocate_crashing_pods(ReconcilePass& pass) {
  Cluster& cluster = pass.cluster;
  if (!cluster.mode().moves_pods() || pass.spec().kind == Kind::System || pass.spec().rules.never_replaced) return;
  for (const auto roster = pass.short_roster(); const Pod* pod : roster->unsteady_holders) {
    const bool down = pod->state == PodState::Restarting || pod->state == PodState::CrashLoopBackoff;
    const bool keeps_crashing = down && pod->crashes.in_a_row >= kCrashesToGiveUp;
    const bool cannot_start =
        pod->state == PodState::Creating && pod->extras->lost_runs >= kCrashesToGiveUp && !pod->arriving;
    if ((!keeps_crashing && !cannot_start) || pod->volume != 0 || pod->replaced_by != 0) continue;
    const NodeEntry& node = cluster.node(pod->node);
    const PodTemplate& to_run = wanted_template(pass.deployment());
    if (node.record.status != NodeStatus::Ready || binding_of(cluster, *pod, to_run) != nullptr) continue;
    if (!quota_obstacle(cluster, pass.deployment(), 1, std::array{pod}).empty()) {
      pass.await(Awaits::AnyChange);
      continue;
    }

    PlacementView view(cluster, pass.entry);
    view.focus_on(*pod);
    const auto left = with_departure(pod->left, pod->node, pass.now());
    NodeSet here;
    here.set(node.id);
    std::optional<Choice> choice;
    {
      const PlacementView::Without gone(view, *pod, PlacementView::Without::Extent::RulesAndRoom);
      choice = view.choose(left, here);
    }
    if (!choice) {
      pass.await(Awaits::Room);
      continue;
    }
    Pod next = successor_of(cluster, *pod, Cause::Crash);
    next.left = left;
    const std::string why =
        fmt::format("{} {} times in a row on {}, so it goes elsewhere; the last time: {}",
                    cannot_start ? "could not start" : "crashed",
                    cannot_start ? pod->extras->lost_runs : pod->crashes.in_a_row, pod->node, pod->reason);
    finish_pod(cluster, *pod, PodState::Failed, why);
    cluster.note(EventType::PodFailed, *pod, why);
    const Pod& replacement = cluster.put(std::move(next));
    view.record(replacement, &*choice);
    start_pod(cluster, replacement, cluster.node(choice->node));
  }
}

}  // namespace berth
