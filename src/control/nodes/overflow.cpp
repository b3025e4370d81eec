#include "control/nodes/overflow.h"

#include "control/nodes/agents.h"

namespace berth {
namespace {

void withdraw_readiness(Cluster& cluster, const NodeEntry& node) {
  if (node.record.status != NodeStatus::Ready) return;
  cluster.edit(node.record, [](Node& record) { record.status = NodeStatus::NotReady; });
}

}  // namespace

void on_overflow(Cluster& cluster, const NodeEntry& node, const std::string& cause) {
  withdraw_readiness(cluster, node);
  cluster.note(EventType::NodeNotReady, node.name(), cause + "; it gets no new pods");
}

bool on_heartbeat_in_overflow(Cluster& cluster, const NodeEntry& node, const Heartbeat& heartbeat) {
  withdraw_readiness(cluster, node);  // The commit that did so may have failed.
  AgentContact& contact = cluster.contact(node);
  contact.heard = cluster.now();
  return !contact.reported || heartbeat.sequence > contact.sequence;
}

void on_report_in_overflow(Cluster& cluster, const NodeEntry& node, const Report& report) {
  if (node.record.status == NodeStatus::Dead) return;
  // Ready while the report is taken, so that no event says that the node is back.
  cluster.edit(node.record, [](Node& record) { record.status = NodeStatus::Ready; });
  on_report(cluster, node, report);
  withdraw_readiness(cluster, node);
}

}  // namespace berth
