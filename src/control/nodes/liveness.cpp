#include "control/nodes/liveness.h"

#include "control/reconcile/placement_view.h"
#include "control/reconcile/pods.h"
#include "control/reconcile/roster.h"

namespace berth {
namespace {

constexpr std::size_t kFewestForAMassFailure = 5;

void set_status(Cluster& cluster, const NodeEntry& node, NodeStatus status) {
  cluster.edit(node.record, [&](Node& record) { record.status = status; });
}

std::string silence(const Cluster& cluster, const NodeEntry& node) {
  const Duration span = cluster.now() - node.heard;
  return "silent for " + spell(span < 1s ? span : std::chrono::floor<std::chrono::seconds>(span));
}

bool holds_back(Cluster& cluster, std::size_t silent, std::size_t workers) {
  std::optional<Time>& since = cluster.agenda().mass_failure_since;
  if (silent < kFewestForAMassFailure || 2 * silent <= workers) {
    since.reset();
    return false;
  }
  const Duration hold = cluster.config().liveness.mass_failure_hold;
  if (!since) {
    since = cluster.now();
    cluster.note(
        EventType::MassFailureHold, "",
        fmt::format(
            "{} of {} workers are silent, so the fault may be the server's network; none is declared dead for {}",
            silent, workers, spell(hold)));
  }
  return cluster.now() < *since + hold;
}

/// Measured use is not held against it: much of that may be its own.
bool has_place(Cluster& cluster, PlacementView& view, const Pod& pod, const NodeEntry& node) {
  const Occupancy& occupancy = cluster.occupancy(node);
  Resources reserved = occupancy.reserved;
  reserved.add(cluster.template_of(pod).resources);
  const auto too_much = [&](Dimension d) { return occupancy.declares(d) && reserved[d] > occupancy.capacity[d]; };
  const auto too_many = [&](const auto& countable) {
    return countable.second > occupancy.capacity.count(countable.first);
  };
  if (std::ranges::any_of(kDimensions, too_much) || std::ranges::any_of(reserved.countable, too_many)) return false;
  if (occupancy.pods >= occupancy.max_pods) return false;
  if (pod.volume != 0) {
    const Volume* volume = cluster.binding(pod.deployment, pod.replica);
    return volume != nullptr && volume->id == pod.volume && volume->state != VolumeState::Missing;
  }
  const auto rule = view.ranking().filter().forbidden(node.id);
  return (!rule || rule->check == Check::Driver) && !view.ranking().capped(node.id);
}

void take_back(Cluster& cluster, const Pod& pod, const NodeEntry& node, bool still_there) {
  const DeploymentEntry& entry = cluster.deployment(pod.deployment);
  const Deployment& deployment = entry.record;
  const Pod* holder = Roster(cluster, entry).holder(pod.replica);
  const bool wanted =
      deployment.wants_pods() && (pod.home.empty() ? holder != nullptr && holder->pending() : holder == nullptr);
  const bool current = pod.version == deployment.version_to_run();
  const bool may_run = still_there ? current || deployment.spec.kind != Kind::Batch
                                   : current && node.record.scheduling < Scheduling::Draining;
  if (!wanted || !may_run || (node.record.scheduling == Scheduling::Drained && (!pod.home.empty() || pod.volume != 0)))
    return;
  {
    PlacementView view(cluster, entry, pod.version);
    std::optional<PlacementView::Without> stand_in;
    if (holder != nullptr) stand_in.emplace(view, *holder, PlacementView::Without::Extent::Everything);
    if (!has_place(cluster, view, pod, node)) return;
  }
  if (holder != nullptr) cluster.erase_pod(holder->id);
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

void check_liveness(Cluster& cluster) {
  const LivenessConfig& config = cluster.config().liveness;
  const Time now = cluster.now();
  // A server that was not running could not listen either, so that silence was its own.
  const bool was_paused = now - cluster.agenda().next_check >= config.not_ready_after - config.heartbeat;
  // Likewise, while the check was held up, heartbeats may have come that are still unread.
  const Time listened_until = std::exchange(cluster.agenda().next_check, now + config.check);

  std::size_t workers = 0;
  std::vector<NodeEntry*> silent;
  for (NodeEntry* node : cluster.nodes()) {
    if (node->record.role == Role::Master || node->record.status == NodeStatus::Dead) continue;
    ++workers;
    if (was_paused) node->heard = now;
    if (node->record.status == NodeStatus::Ready && listened_until - node->heard >= config.not_ready_after) {
      set_status(cluster, *node, NodeStatus::NotReady);
      cluster.note(EventType::NodeNotReady, node->name(), silence(cluster, *node) + "; it gets no new pods");
    }
    if (node->record.status == NodeStatus::NotReady) silent.push_back(node);
  }
  if (holds_back(cluster, silent.size(), workers)) return;
  for (NodeEntry* node : silent) {
    if (listened_until - node->heard < config.dead_after) continue;
    set_status(cluster, *node, NodeStatus::Dead);
    cluster.queue_assignment(*node);
    cluster.note(EventType::NodeDead, node->name(), silence(cluster, *node) + "; its pods are placed again");
    lose_pods(cluster, *node, fmt::format("its node {} is dead", node->name()), true);
  }
}

void forgive_silence(Cluster& cluster, Duration span) {
  for (NodeEntry* node : cluster.nodes()) node->heard += std::min(span, cluster.now() - node->heard);
}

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
  for (const PodId id : lost) {
    const auto status = std::ranges::find(report.pods, id, &PodStatus::id);
    take_back(cluster, cluster.pod(id), node, status != report.pods.end() && status->state != PodState::Stopping);
  }
}

}  // namespace berth
