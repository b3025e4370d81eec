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
  const ShortRoster roster(cluster, deployment);
  const Deployment& record = deployment.record;
  const auto is_unplaced = [&](const Pod* pod) {
    if (!pod->held()) return pod->pending();
    const Volume* volume = binding_of(cluster, *pod, cluster.template_of(*pod));
    return volume != nullptr && (volume->state == VolumeState::Missing || !cluster.node(pod->node).takes_pods());
  };
  const auto steady = static_cast<int>(roster.steady_holders);
  const auto backlog = static_cast<int>(roster.backlog);
  const auto of_latest_version = [&](const auto& by_version) {
    const int* count = find_in(by_version, record.version);
    return count == nullptr ? 0 : *count;
  };
  const auto holders = static_cast<int>(roster.count_of_holders());
  Progress progress{
      .replicas = record.spec.kind == Kind::System || record.recovered ? holders : record.spec.replicas,
      .running = steady,
      .healthy = steady,
      .updated = of_latest_version(deployment.steady.by_version) + of_latest_version(deployment.backlog.by_version),
      .moving = static_cast<int>(roster.incoming.size())};
  for (const Pod* pod : roster.unsteady_holders) {
    const auto count = [](int& counter, bool counts) { counter += counts ? 1 : 0; };
    const bool unplaced = is_unplaced(pod);
    // The first that is unplaced; or failing that, the first that is pending.
    if ((unplaced && progress.unplaced == 0) || (pod->pending() && progress.pending == 0)) progress.first_pending = pod;
    count(progress.running, pod->state == PodState::Running);
    count(progress.healthy, pod->healthy());
    count(progress.pending, pod->pending());
    count(progress.updated, has_latest_version(record, *pod));
    count(progress.succeeded, pod->state == PodState::Succeeded);
    count(progress.failed, pod->state == PodState::Failed);
    count(progress.crashing,
          !pod->healthy() && !pod->finished() && pod->crashes.in_a_row + pod->inherited.in_a_row >= kCrashesToGiveUp);
    count(progress.moving, pod->arriving);
    count(progress.unplaced, unplaced);
  }
  if (backlog > 0) {
    const Pod& first = cluster.pod(deployment.backlog.first());
    if (progress.unplaced == 0 || first.replica < progress.first_pending->replica) progress.first_pending = &first;
    progress.pending += backlog;
    progress.unplaced += backlog;
  }
  if (record.spec.starts_runs()) progress.replicas = 0;
  progress.placed = std::min(holders - progress.pending, progress.replicas);
  const int without_pod = deployment.status.replicas_without_pod;
  progress.pending += without_pod;
  progress.unplaced += without_pod;
  const auto free_places =
      static_cast<int>(std::min<std::size_t>(progress.unplaced, within_parallelism(record.spec, roster)));
  progress.queued = std::exchange(progress.unplaced, free_places) - free_places;
  if (record.rollout != Rollout::Failed) progress.updated += without_pod;
  progress.updated = std::min(progress.updated, progress.replicas);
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
