#include "control/requests/node_requests.h"

#include "control/nodes/recovery.h"
#include "control/reconcile/pods.h"
#include "model/text.h"
#include "placement/shortage.h"

namespace berth {
namespace {

void set_scheduling(Cluster& cluster, const NodeEntry& node, Scheduling scheduling) {
  cluster.edit(node.record, [&](Node& record) {
    record.scheduling = scheduling;
    record.drain_deadline.reset();
    record.drain_forced = false;
    record.leaving = false;
  });
}

Result<> check_movable(const Cluster& cluster, const Pod& pod, const Volume* volume, bool discard_volumes) {
  const auto refuse = [&](const std::string& why) {
    return fail(ErrorCode::Conflict, "{} cannot be moved: {}", pod.name(), why);
  };
  if (cluster.owner(pod).recovered) return refuse(std::string(kRecovered));
  if (!pod.home.empty()) return refuse("a system pod belongs to its node");
  if (!pod.active() && (!pod.pending() || volume == nullptr))
    return refuse(fmt::format("it is {}", name_of(pod.state)));
  if (pod.replaced_by != 0 || pod.replaces != 0 || (pod.arriving && pod.active()))
    return refuse("it is already being moved");
  if (volume != nullptr && !discard_volumes) {
    return refuse(fmt::format("its volume binds it to {}; --discard-volumes starts it empty", volume->node));
  }
  if (pod.active() && cluster.single()) return refuse("the server is in single mode, so there is no other node");
  return {};
}

/// A pending pod has no old pod to wait for: it lets go of its volume, and its room is held where it is to start.
Result<PlannedMove> start_empty(Cluster& cluster, const Pod& pod, const Volume& volume, const NodeEntry* target) {
  PlacementView view(cluster, cluster.deployment(pod.deployment));
  std::optional<Choice> choice;
  {
    const PlacementView::Without own_hold(view, pod, PlacementView::Without::Extent::Everything);
    const auto refusal = target == nullptr ? std::nullopt : view.refusal(*target, false);
    if (refusal)
      return fail(ErrorCode::Conflict, "{} cannot be moved: {}", pod.name(), view.describe(*target, *refusal));
    choice = target != nullptr ? given_node(view.ranking(), target->id) : view.choose(pod.left);
    if (!choice)
      return fail(ErrorCode::Conflict, "{} cannot be moved: {}", pod.name(), find_shortage(view.ranking()).message);
  }
  PlannedMove move{pod.name(), pod.deployment, volume.node, cluster.node(choice->node).name(), "it starts empty"};
  cluster.edit(volume, [](Volume& record) { record.state = VolumeState::Abandoned; });
  cluster.edit(pod, [&](Pod& held) {
    held.node = move.to;
    held.cause = Cause::Migrate;
  });
  return move;
}

void configure(Cluster& cluster, const Config& config, const Settings& file) {
  const Settings before = settings_of(cluster.config());
  std::vector<std::string> changed;
  for (const auto& [key, value] : settings_of(config)) {
    if (before.at(key) != value) changed.push_back(fmt::format("{} = {}", key, value));
  }
  if (config.liveness.heartbeat != cluster.config().liveness.heartbeat) {
    for (NodeEntry* node : cluster.nodes()) cluster.queue_assignment(*node);
  }
  // Silence that the old timing allowed is not held against a node under the new.
  if (config.liveness != cluster.config().liveness) {
    for (NodeEntry* node : cluster.nodes()) {
      if (node->record.status == NodeStatus::Ready) node->heard = cluster.now();
    }
  }
  cluster.configure(config, file);
  if (!changed.empty()) cluster.note(EventType::ConfigChanged, "", join(changed, ", "));
}

}  // namespace

Result<NodeEntry*> require_node(Cluster& cluster, const std::string& name) {
  if (NodeEntry* node = cluster.find_node(name)) return node;
  return fail(ErrorCode::NotFound, "there is no node {}; `berth nodes` lists them", quote(name));
}

Result<const Pod*> require_pod(const Cluster& cluster, const std::string& name) {
  const Pod* found = cluster.find_pod(pod_id_in(name).value_or(0));
  if (found != nullptr && found->name() == name) return found;
  found = nullptr;
  for (const auto& [key, entry] : cluster.deployments()) {
    const std::string stem = entry.record.spec.name + '-';
    if (name.empty() || (!stem.starts_with(name) && !name.starts_with(stem))) continue;
    for (const Pod* pod : cluster.pods(entry.pods)) {
      if (!pod->name().starts_with(name)) continue;
      if (found != nullptr)
        return invalid("{} is the start of several pods' ids, such as {} and {}; give more of it", quote(name),
                       found->name(), pod->name());
      found = pod;
    }
  }
  if (found == nullptr) return fail(ErrorCode::NotFound, "there is no pod {}; `berth pods` lists them", quote(name));
  return found;
}

void cordon(Cluster& cluster, const NodeEntry& node, bool keep_pods) {
  const Scheduling now = node.record.scheduling;
  if (now != Scheduling::Open && (now != Scheduling::Draining || !keep_pods)) return;
  set_scheduling(cluster, node, Scheduling::Cordoned);
  cluster.note(EventType::NodeCordoned, node.name(), "it gets no new pods, and keeps those it has");
}

void uncordon(Cluster& cluster, const NodeEntry& node) {
  if (node.record.scheduling == Scheduling::Open) return;
  set_scheduling(cluster, node, Scheduling::Open);
  cluster.note(EventType::NodeUncordoned, node.name(), "it takes pods again");
}

void relabel(Cluster& cluster, const NodeEntry& node, const Labels& labels) {
  std::vector<std::string> changes;
  cluster.edit(node.record, [&](Node& record) {
    for (const auto& [key, value] : labels) {
      record.relabelled[key] = value;
      changes.push_back(printable(value.empty() ? key + " removed" : fmt::format("{}={}", key, value)));
    }
  });
  cluster.note(EventType::NodeLabelled, node.name(), join(changes, ", "));
}

Result<PlannedMove> migrate(Cluster& cluster, const Pod& pod, const std::string& target, bool discard_volumes) {
  const DeploymentEntry& entry = cluster.deployment(pod.deployment);
  const Volume* volume = binding_of(cluster, pod, entry.record.pod(entry.record.version_to_run()));
  const auto node = target.empty() ? nullptr : require_node(cluster, target);
  if (!node) return propagate(node);
  if (const auto movable = check_movable(cluster, pod, volume, discard_volumes); !movable) return propagate(movable);
  if (pod.pending()) return start_empty(cluster, pod, *volume, *node);
  if (target == pod.node) return fail(ErrorCode::Conflict, "{} is already on {}", pod.name(), pod.node);

  PlacementView view(cluster, entry);
  std::optional<Choice> choice;
  if (*node == nullptr) {
    choice = best_destination(cluster, view, pod, false);
    if (!choice)
      return fail(ErrorCode::Conflict, "{} cannot be moved: {}", pod.name(), no_destination(cluster, view, pod));
  } else if (const auto refusal = move_refusal(cluster, view, pod, **node)) {
    return fail(ErrorCode::Conflict, "{} cannot be moved: {}", pod.name(), view.describe(**node, *refusal));
  } else {
    choice = given_node(view.ranking(), (*node)->id);
  }
  const Pod& next = plan_move(cluster, view, pod, std::move(*choice), Cause::Migrate);
  return PlannedMove{pod.name(), pod.deployment, pod.node, next.node, fmt::format("{} takes its place", next.name())};
}

Result<> change_settings(Cluster& cluster, const Settings& settings) {
  return with_settings(cluster.config(), settings).map([&](const Config& config) {
    configure(cluster, config, Settings(cluster.header().file));
  });
}

Result<> read_config(Cluster& cluster, const Settings& file) {
  return with_file(cluster.config(), cluster.header().file, file).map([&](const Config& config) {
    configure(cluster, config, file);
  });
}

}  // namespace berth
