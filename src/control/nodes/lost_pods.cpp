#include "control/nodes/lost_pods.h"

#include <algorithm>

#include "control/reconcile/admission.h"
#include "control/reconcile/placement_view.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/roster.h"

namespace berth {
namespace {

/// The holder of a replica with a volume waits on the volume's node, which spares a look at the whole deployment.
const Pod* holder_for(const Cluster& cluster, const Pod& lost, const NodeEntry& node) {
  for (const Pod* pod : cluster.pods(node.pods)) {
    if (pod->held() && pod->replaces == 0 && pod->replica == lost.replica && pod->deployment == lost.deployment)
      return pod;
  }
  return Roster(cluster, cluster.deployment(lost.deployment)).holder(lost.replica);
}

/// Whether the node still has the pod's volume, and room for it in place of the holder. No rule is held against it.
bool may_keep_with_volume(Cluster& cluster, const Pod& pod, const Pod* holder, const NodeEntry& node) {
  const Volume* volume = cluster.binding(pod.deployment, pod.replica);
  if (volume == nullptr || volume->id != pod.volume || volume->state == VolumeState::Missing) return false;
  Fleet& fleet = cluster.fleet_for_ranking();
  const bool is_held_here = holder != nullptr && holder->node == node.name();
  if (is_held_here) fleet.release(node.id, cluster.template_of(*holder));
  const bool has_room = fleet.has_room_to_keep(node.id, cluster.template_of(pod));
  if (is_held_here) fleet.reserve(node.id, cluster.template_of(*holder));
  return has_room;
}

/// Whether the node has room for the pod in place of the holder, and breaks no hard rule.
bool may_keep(Cluster& cluster, const Pod& pod, const Pod* holder, const NodeEntry& node) {
  PlacementView view(cluster, cluster.deployment(pod.deployment), pod.version);
  std::optional<PlacementView::Without> stand_in;
  if (holder != nullptr) stand_in.emplace(view, *holder, PlacementView::Without::Extent::RulesAndRoom);
  if (!cluster.fleet().has_room_to_keep(node.id, cluster.template_of(pod))) return false;
  const auto rule = view.ranking().filter().forbidden(node.id);
  const NeighbourTallies& neighbours = view.ranking().neighbours();
  const auto is_kept_away = [&](const NeighbourTally& tally) {
    return tally.rule().relation == Relation::AwayFrom && !neighbours.allows(tally, node.id);
  };
  return (!rule || rule->check == Check::Driver || rule->check == Check::Taint) && !view.ranking().capped(node.id) &&
         std::ranges::none_of(neighbours.all(), is_kept_away);
}

/// `still_there` says that the agent reports the pod, so that it need not be started again.
void take_back(Cluster& cluster, const Pod& pod, const NodeEntry& node, bool still_there) {
  const DeploymentEntry& entry = cluster.deployment(pod.deployment);
  const Deployment& deployment = entry.record;
  const Pod* holder = holder_for(cluster, pod, node);
  const bool wanted =
      deployment.wants_pods() && (pod.home.empty() ? holder != nullptr && holder->pending() : holder == nullptr);
  const bool current = has_wanted_version(deployment, pod);
  const bool may_run = still_there ? current || deployment.spec.kind != Kind::Batch
                                   : current && node.record.scheduling < Scheduling::Draining;
  // The rest of a gang has been stopped, and what the pod gave back to its project may have been taken since.
  const bool is_allowed =
      pod.extras->gang_size == 0 && !wanted_template(deployment).gang &&
      ((holder != nullptr && holder->held()) ||
       (cluster.shares().within_quota(deployment.spec.project, amounts_of(cluster.template_of(pod).resources)) > 0 &&
        (deployment.spec.parallelism == 0 || within_parallelism(deployment.spec, ShortRoster(cluster, entry)) > 0)));
  if (!wanted || !may_run || !is_allowed ||
      (node.record.scheduling == Scheduling::Drained && (!pod.home.empty() || pod.volume != 0)))
    return;
  if (!(pod.volume != 0 ? may_keep_with_volume : may_keep)(cluster, pod, holder, node)) return;
  if (holder != nullptr) cluster.erase(*holder);
  cluster.edit(pod, [&](Pod& kept) {
    kept.state = PodState::Creating;
    kept.reason.clear();
    kept.since = cluster.now();
    kept.revision = cluster.header().revision + 1;
    kept.lost = false;
  });
  cluster.note(EventType::PodKept, pod,
               fmt::format("{} is back and no replacement was placed, so it {} there", node.name(),
                           still_there ? "is kept" : "starts again"));
  if (node.record.scheduling == Scheduling::Drained)
    cluster.edit(node.record, [](Node& record) { record.scheduling = Scheduling::Draining; });
}

}  // namespace

void lose_pods(Cluster& cluster, const NodeEntry& node, const std::string& why, bool may_return) {
  const auto ids = node.pods;
  for (const PodId id : ids) {
    const Pod* pod = cluster.find_pod(id);
    if (pod->replaces != 0 && pod->pending()) stop_pod(cluster, *pod, why);
  }
  for (const Pod* pod : cluster.pods(node.pods)) {
    // An old pod's loss makes its new pod the holder, so the new pod must go first where both are here.
    if (pod->replaces == 0) continue;
    finish_pod(cluster, *pod, PodState::Failed, why);
    cluster.note(EventType::PodFailed, *pod, why);
  }
  for (const Pod* pod : cluster.pods(node.pods)) {
    if (pod->state == PodState::Stopping) {
      finish_pod(cluster, *pod, PodState::Stopped, pod->reason);
    } else if (pod->active()) {
      const bool replaced = pod->replaced_by != 0;
      if (pod->home.empty() && !replaced) {
        Pod next = successor_of(cluster, *pod, Cause::NodeDead);
        if (pod->volume != 0 && may_return) next.node = node.name();
        cluster.put(std::move(next));
      }
      finish_pod(cluster, *pod, PodState::Failed, why);
      cluster.edit(*pod, [&](Pod& failed) { failed.lost = may_return && !replaced; });
      cluster.note(EventType::PodFailed, *pod, why);
    } else if (!may_return) {
      cluster.edit(*pod, [](Pod& released) {
        if (released.pending()) released.node.clear();
        released.lost = false;
      });
    }
  }
}

void take_back_pods(Cluster& cluster, const NodeEntry& node, const Report& report) {
  std::vector<PodId> lost;
  std::ranges::copy_if(node.pods, std::back_inserter(lost), [&](PodId id) { return cluster.pod(id).lost; });
  // A pod with a volume is kept whatever the caps, so it must count against them before the others are judged.
  std::ranges::stable_partition(lost, [&](PodId id) { return cluster.pod(id).volume != 0; });
  for (const PodId id : lost) {
    const auto status = std::ranges::find(report.pods, id, &PodStatus::id);
    take_back(cluster, cluster.pod(id), node, status != report.pods.end() && status->state != PodState::Stopping);
  }
}

}  // namespace berth
