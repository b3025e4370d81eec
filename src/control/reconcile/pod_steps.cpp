#include "control/reconcile/pod_steps.h"

#include <algorithm>

#include "control/state/versions.h"
#include "model/restart.h"

namespace berth {
namespace {

constexpr std::size_t kMostDepartures = 32;

std::string why_placed(const Cluster& cluster, const Pod& pod) {
  const Pod* old = cluster.find_pod(pod.replaces);
  const std::string replacing = old == nullptr ? "" : fmt::format(", to replace {} on {}", old->name(), old->node);
  return fmt::format("replica {} placed on {} ({}{})", pod.replica, pod.node, name_of(pod.cause), replacing);
}

/// A replica that is moved without its data has two volumes for a while. The new one binds once the move is done.
VolumeId claim_volume(Cluster& cluster, const Pod& pod, const NodeEntry& node) {
  const PodTemplate& to_run = cluster.template_of(pod);
  if (!to_run.binds()) return 0;
  const Volume* bound = cluster.binding(pod.deployment, pod.replica);
  Volume volume =
      bound != nullptr && bound->node == node.name()
          ? *bound
          : Volume{cluster.next_serial(), pod.deployment,
                   pod.replica,           {},
                   node.name(),           pod.replaces == 0 ? VolumeState::Claimed : VolumeState::Abandoned};
  to_run.for_each_mount([&](const Mount& mount) {
    if (mount.binds() && std::ranges::count(volume.names, mount.name) == 0) volume.names.push_back(mount.name);
  });
  const VolumeId id = volume.id;
  cluster.put(std::move(volume));
  return id;
}

std::vector<int> gpus_for(Cluster& cluster, const Pod& pod, const NodeEntry& node) {
  const PodTemplate& to_run = cluster.template_of(pod);
  if (to_run.resources.gpu_milli() == 0) return {};
  Fleet& fleet = cluster.fleet_for_ranking();
  const int held_here = pod.node == node.name() ? 1 : 0;
  const Preset preset =
      cluster.mode().rules_of(cluster.owner(pod).spec).strategy.value_or(fleet.config().strategy.preset);
  fleet.reserve(node.id, to_run, -held_here);
  std::vector<int> gpus = fleet.choose_gpus(node.id, to_run.resources, preset);
  fleet.reserve(node.id, to_run, held_here);
  return gpus;
}

/// Makes the new pod of a move the holder of its replica, and its volume the one that binds.
void make_holder(Cluster& cluster, const Pod& incoming) {
  cluster.edit(incoming, [](Pod& pod) { pod.replaces = 0; });
  const Volume* bound = binding_of(cluster, incoming, cluster.template_of(incoming));
  if (bound != nullptr && bound->node != incoming.node) {
    cluster.edit(*bound, [](Volume& volume) { volume.state = VolumeState::Abandoned; });
  }
  if (incoming.volume != 0 && !cluster.volumes().at(incoming.volume).binds()) {
    cluster.edit(cluster.volumes().at(incoming.volume), [](Volume& volume) { volume.state = VolumeState::Claimed; });
  }
}

}  // namespace

Pod new_pod(Cluster& cluster, const Deployment& deployment, int replica, Cause cause) {
  return {.id = cluster.next_serial(),
          .deployment = deployment.spec.key(),
          .replica = replica,
          .version = deployment.version_to_run(),
          .cause = cause,
          .since = cluster.now(),
          .created = cluster.now()};
}

Pod successor_of(Cluster& cluster, const Pod& pod, Cause cause) {
  Pod next = new_pod(cluster, cluster.owner(pod), pod.replica, cause);
  next.home = pod.home;
  next.moved_at = pod.moved_at;
  next.left = nodes_to_avoid(pod, cluster.now());
  if (next.version != pod.version) return next;
  next.inherited.total = pod.inherited.total + pod.crashes.total;
  if (cause == Cause::Crash) next.inherited.in_a_row = pod.inherited.in_a_row + pod.crashes.in_a_row;
  return next;
}

void start_pod(Cluster& cluster, const Pod& pod, const NodeEntry& node) {
  start_pod_without_event(cluster, pod, node);
  cluster.note(EventType::PodPlaced, pod, why_placed(cluster, pod));
}

void start_pod_without_event(Cluster& cluster, const Pod& pod, const NodeEntry& node) {
  const VolumeId volume = claim_volume(cluster, pod, node);
  std::vector<int> gpus = gpus_for(cluster, pod, node);
  cluster.edit(pod, [&](Pod& started) {
    if (!gpus.empty()) started.extras.edit([&](PodExtras& extras) { extras.gpus = std::move(gpus); });
    started.state = PodState::Creating;
    started.node = node.name();
    started.since = cluster.now();
    started.revision = cluster.header().revision + 1;
    started.volume = volume;
  });
}

void stop_pod(Cluster& cluster, const Pod& pod, const std::string& why) {
  unlink_move(cluster, pod);
  if (pod.pending()) return cluster.erase(pod);
  if (pod.conclusive) return cluster.edit(pod, [](Pod& released) { released.conclusive = false; });
  if (!pod.active()) return;
  cluster.edit(pod, [&](Pod& stopping) {
    stopping.state = PodState::Stopping;
    stopping.reason = why;
    stopping.since = cluster.now();
    stopping.revision = cluster.header().revision + 1;
    stopping.arriving = false;
  });
  cluster.note(EventType::PodStopping, pod, fmt::format("stopping on {}: {}", pod.node, why));
}

void stop_replica(Cluster& cluster, const Pod& pod, const std::string& why) {
  if (pod.replaced_by != 0) stop_pod(cluster, cluster.pod(pod.replaced_by), why);
  stop_pod(cluster, pod, why);
}

void stop_for_drain(Cluster& cluster, const Pod& pod) {
  if (pod.replaces == 0) std::ignore = ensure_successor(cluster, pod, Cause::Drain);
  stop_pod(cluster, pod, "the drain of its node would wait no longer");
}

void finish_pod(Cluster& cluster, const Pod& pod, PodState state, std::string why) {
  unlink_move(cluster, pod);
  cluster.edit(pod, [&](Pod& finished) {
    finished.state = state;
    finished.reason = std::move(why);
    finished.since = cluster.now();
    finished.healthy_since.reset();
    finished.arriving = finished.canary = false;
    finished.extras.edit([](PodExtras& extras) {
      for (TaskStatus& task : extras.tasks) {
        if (task.state < PodState::Stopped) task = {task.name, PodState::Stopped, false, task.restarts};
      }
    });
  });
}

const Pod& ensure_successor(Cluster& cluster, const Pod& pod, Cause cause) {
  return pod.replaced_by != 0 ? cluster.pod(pod.replaced_by) : cluster.put(successor_of(cluster, pod, cause));
}

void unlink_move(Cluster& cluster, const Pod& pod) {
  if (pod.replaces != 0) cluster.edit(cluster.pod(pod.replaces), [](Pod& old) { old.replaced_by = 0; });
  if (pod.replaced_by != 0) make_holder(cluster, cluster.pod(pod.replaced_by));
  if (pod.replaces != 0 || pod.replaced_by != 0)
    cluster.edit(pod, [](Pod& alone) { alone.replaces = alone.replaced_by = 0; });
}

std::vector<Departure> nodes_to_avoid(const Pod& pod, Time now) {
  std::vector<Departure> left = pod.left;
  if (pod.healthy_since) {
    std::erase_if(left, [&](const Departure& d) { return now - std::max(d.at, *pod.healthy_since) >= kForgivenAfter; });
  }
  return left;
}

std::vector<Departure> with_departure(std::vector<Departure> left, const std::string& node, Time now) {
  std::erase_if(left, [&](const Departure& departure) { return departure.node == node; });
  if (left.size() == kMostDepartures) left.erase(left.begin());
  left.push_back({node, now});
  return left;
}

const Volume* binding_of(const Cluster& cluster, const Pod& pod, const PodTemplate& to_run) {
  return to_run.binds() ? cluster.binding(pod.deployment, pod.replica) : nullptr;
}

const NodeEntry* own_node(const Cluster& cluster, const Pod& pod, const Volume* volume) {
  if (volume != nullptr) return &cluster.node(volume->node);
  const std::string& name = pod.home.empty() ? pod.node : pod.home;
  return name.empty() ? nullptr : cluster.find_node(name);
}

bool stays_gone(const Deployment& owner, const Pod& pod) {
  return owner.spec.rules.never_replaced && pod.pending() && !pod.arriving &&
         (pod.cause == Cause::NodeDead || pod.cause == Cause::Preempted || pod.cause == Cause::Drain);
}

bool is_skipped_by_updates(const Cluster& cluster, const Pod& pod) {
  if (!pod.active() || (pod.home.empty() && pod.volume == 0)) return false;
  if (cluster.node(pod.node).record.scheduling == Scheduling::Open) return false;
  return !pod.home.empty() || wanted_template(cluster.owner(pod)).binds();
}

bool in_use(const Cluster& cluster, const Volume& volume) {
  return std::ranges::any_of(cluster.node(volume.node).pods,
                             [&](PodId id) { return cluster.pod(id).live() && cluster.pod(id).volume == volume.id; });
}

std::vector<const Pod*> pods_to_wait_for(const Cluster& cluster, const Deployment& deployment, const NodeEntry& node) {
  std::vector<const Pod*> pods;
  for (const PodId id : node.pods) {
    if (const Pod& pod = cluster.pod(id); is_departing(cluster, pod)) pods.push_back(&pod);
  }
  const auto& caps = deployment.spec.rules.max_per;
  if (caps.size() == caps.count("node")) return pods;
  for (const PodId id : cluster.deployment(deployment.spec.key()).unsteady) {
    if (const Pod& pod = cluster.pod(id); is_departing(cluster, pod) && pod.node != node.name()) pods.push_back(&pod);
  }
  return pods;
}

bool has_departing_pods(const Cluster& cluster, const NodeEntry& node) {
  return std::ranges::any_of(node.pods, [&](PodId id) { return is_departing(cluster, cluster.pod(id)); });
}

bool has_stopping_pods(const Cluster& cluster, const NodeEntry& node) {
  return std::ranges::any_of(node.pods, [&](PodId id) { return cluster.pod(id).state == PodState::Stopping; });
}

}  // namespace berth
