#include "control/requests/node_requests.h"

#include <algorithm>

#include "control/nodes/drain.h"
#include "control/requests/drain_plan.h"
#include "model/text.h"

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

}  // namespace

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

std::vector<PlannedMove> drain(Cluster& cluster, const NodeEntry& node, const DrainOptions& options) {
  if (options.keep_pods) {
    cordon(cluster, node, true);
    return {};
  }
  if (node.record.scheduling != Scheduling::Drained) {
    if (node.record.scheduling != Scheduling::Draining)
      cluster.note(EventType::NodeDraining, node.name(), "cordoned; its pods are being moved");
    cluster.edit(node.record, [&](Node& record) {
      record.scheduling = Scheduling::Draining;
      record.drain_forced = record.drain_forced || options.force;
      if (options.deadline) record.drain_deadline = cluster.now() + *options.deadline;
    });
  }
  return settle_and_plan_drain(cluster, node);
}

Result<std::vector<PlannedMove>> remove_node(Cluster& cluster, const NodeEntry& node, bool force) {
  if (node.record.role == Role::Master)
    return fail(ErrorCode::Conflict, "{} is the server's own node; it can be drained, but not removed", node.name());
  const auto volumes =
      std::ranges::count_if(node.volumes, [&](VolumeId id) { return cluster.volumes().at(id).binds(); });
  if (volumes > 0 && !force) {
    return fail(ErrorCode::Conflict,
                "{} holds the volumes of {}; --force removes it and lets them start empty elsewhere", node.name(),
                counted(volumes, "replica"));
  }
  if (force || node.record.scheduling == Scheduling::Drained) {
    forget_node(cluster, node);
    return std::vector<PlannedMove>{};
  }
  cluster.edit(node.record, [](Node& record) { record.leaving = true; });
  return drain(cluster, node, {});
}

}  // namespace berth
