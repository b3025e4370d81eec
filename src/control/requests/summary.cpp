#include "control/requests/summary.h"

#include "control/reconcile/admission.h"
#include "control/reconcile/placement_view.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/roster.h"
#include "model/restart.h"
#include "placement/idle_rules.h"

namespace berth {

StateCounts count_states(Cluster& cluster) {
  StateCounts counts;
  for (const NodeEntry* node : cluster.nodes()) ++counts.nodes[static_cast<std::size_t>(node->record.status)];
  counts.pods = cluster.tables().pods.by_state();
  for (const std::string& key : cluster.agenda().waiting)
    counts.pods[static_cast<std::size_t>(PodState::Pending)] += cluster.deployment(key).status.replicas_without_pod;
  return counts;
}

Progress progress_of(const Cluster& cluster, const DeploymentEntry& deployment) {
  const Roster roster(cluster, deployment);
  const Deployment& record = deployment.record;
  const auto count = [&](auto test) { return static_cast<int>(std::ranges::count_if(roster.holders, test)); };
  const auto in_state = [&](PodState state) { return count([&](const Pod* pod) { return pod->state == state; }); };
  const auto is_unplaced = [&](const Pod* pod) {
    if (!pod->held()) return pod->pending();
    const Volume* volume = binding_of(cluster, *pod, cluster.template_of(*pod));
    return volume != nullptr && (volume->state == VolumeState::Missing || !cluster.node(pod->node).takes_pods());
  };
  Progress progress{.replicas = record.spec.kind == Kind::System || record.recovered
                                    ? static_cast<int>(roster.holders.size())
                                    : record.spec.replicas,
                    .running = in_state(PodState::Running),
                    .healthy = count(&Pod::healthy),
                    .pending = in_state(PodState::Pending),
                    .updated = count([&](const Pod* pod) { return has_latest_version(record, *pod); }),
                    .succeeded = in_state(PodState::Succeeded),
                    .failed = in_state(PodState::Failed),
                    .crashing = count([](const Pod* pod) {
                      return !pod->healthy() && !pod->finished() &&
                             pod->crashes.in_a_row + pod->inherited.in_a_row >= kCrashesToGiveUp;
                    }),
                    .moving = count(&Pod::arriving) + static_cast<int>(roster.incoming.size()),
                    .unplaced = count(is_unplaced)};
  if (record.spec.starts_runs()) progress.replicas = 0;
  if (progress.pending > 0) {
    progress.first_pending = progress.unplaced > 0 ? *std::ranges::find_if(roster.holders, is_unplaced)
                                                   : *std::ranges::find_if(roster.holders, &Pod::pending);
  }
  const int without_pod = deployment.status.replicas_without_pod;
  progress.pending += without_pod;
  progress.unplaced += without_pod;
  const auto free_places =
      static_cast<int>(std::min<std::size_t>(progress.unplaced, within_parallelism(record.spec, roster)));
  progress.queued = std::exchange(progress.unplaced, free_places) - free_places;
  if (record.rollout != Rollout::Failed) progress.updated += without_pod;
  progress.updated = std::min(progress.updated, progress.replicas);
  progress.placed = std::min(count([](const Pod* pod) { return !pod->pending(); }), progress.replicas);
  return progress;
}

std::vector<std::string> rule_warnings(Cluster& cluster, const Spec& spec) {
  if (!cluster.mode().ranks_nodes()) return {};
  return placement_warnings(cluster.fleet_for_ranking(), spec);
}

std::map<std::string, int> pods_by_node(const Cluster& cluster, const DeploymentEntry& deployment) {
  std::map<std::string, int> counts;
  for (const PodId id : deployment.pods) {
    if (const Pod& pod = cluster.pod(id); pod.active()) ++counts[pod.node];
  }
  return counts;
}

Resources reserved_on(const Cluster& cluster, const NodeEntry& node) {
  Resources reserved = cluster.occupancy(node).reserved;
  if (!has_departing_pods(cluster, node)) return reserved;
  for (const Pod* pod : cluster.pods(node.pods)) {
    if (pod->held()) reserved.add(cluster.template_of(*pod).resources, -1);
  }
  return reserved;
}

int live_pods_on(const Cluster& cluster, const NodeEntry& node) {
  return static_cast<int>(std::ranges::count_if(node.pods, [&](PodId id) { return cluster.pod(id).live(); }));
}

double utilisation_of(const Cluster& cluster, const NodeEntry& node) {
  Resources taken = reserved_on(cluster, node);
  taken.add(node.used);
  return utilisation(taken, node.record.reported.capacity);
}

std::optional<Explanation> rank_afresh(Cluster& cluster, const Pod& pod) {
  if (!cluster.mode().ranks_nodes() || !pod.active()) return std::nullopt;
  PlacementView view(cluster, cluster.deployment(pod.deployment), pod.version);
  view.focus_on(pod);
  const PlacementView::Without lifted(view, pod, PlacementView::Without::Extent::RulesAndRoom);
  if (!pod.home.empty() || pod.volume != 0) {
    Explanation explanation = given_node(view.ranking(), cluster.node(pod.node).id).explanation;
    explanation.why = {view.why_given(pod, pod.node)};
    return explanation;
  }
  const auto choice = view.choose(nodes_to_avoid(pod, cluster.now()));
  return choice ? std::optional(choice->explanation) : std::nullopt;
}

}  // namespace berth
