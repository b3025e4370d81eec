#include "control/nodes/agents.h"

#include <algorithm>

#include "control/nodes/lost_pods.h"
#include "control/nodes/pod_use.h"
#include "control/nodes/recovery.h"
#include "control/nodes/statuses.h"
#include "control/nodes/volumes.h"
#include "control/reconcile/pod_steps.h"
#include "control/state/borrowed_volumes.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

Result<> check_hello(Cluster& cluster, const Hello& hello, Role role) {
  const std::string& name = hello.machine.name;
  if (hello.protocol != kProtocolVersion) {
    return fail(ErrorCode::Conflict, "the agent speaks protocol {} and the server {}; run the same release on both",
                hello.protocol, kProtocolVersion);
  }
  if (auto allowed = cluster.mode().check_may_join(role); !allowed) return allowed;
  if (!hello.cluster.empty() && hello.cluster != cluster.header().cluster) {
    return fail(ErrorCode::Conflict,
                "this agent belongs to another cluster, and keeps its pods running for it; point it at its own server, "
                "or give it a new --data-dir to join this one");
  }
  const NodeEntry* node = cluster.find_node(name);
  if (node != nullptr && node->record.role != role)
    return fail(ErrorCode::Conflict, "{} is the server's own node; choose another --name", quote(name));
  if (node != nullptr && node->record.agent != hello.agent && node->record.status != NodeStatus::Dead &&
      role == Role::Worker) {
    return fail(ErrorCode::Conflict,
                "another agent is already the node {}; choose another --name, or use that agent's --data-dir",
                quote(name));
  }
  if (const std::string* known_as = cluster.tables().nodes.node_of_agent(hello.agent);
      known_as != nullptr && *known_as != name) {
    return fail(ErrorCode::Conflict,
                "this data directory belongs to the node {0}; use --name {1}, or another --data-dir", quote(*known_as),
                *known_as);
  }
  if (node == nullptr && cluster.tables().nodes.size() >= limits::kNodes)
    return fail(ErrorCode::Conflict, "the cluster is at its limit of 1,000,000 nodes");
  return {};
}

void mark_heard(Cluster& cluster, const NodeEntry& node) {
  cluster.contact(node).heard = cluster.now();
  if (node.record.status == NodeStatus::Ready) return;
  cluster.edit(node.record, [](Node& record) { record.status = NodeStatus::Ready; });
  cluster.note(EventType::NodeReady, node.name(),
               node.record.scheduling == Scheduling::Open ? "it is back" : "it is back, and still cordoned");
}

void take_engine_status(Cluster& cluster, const NodeEntry& node, bool answers) {
  if (answers == node.record.reported.runs_containers) return;
  cluster.edit(node.record, [&](Node& record) { record.reported.runs_containers = answers; });
  cluster.note(EventType::NodeEngine, node.name(),
               answers ? "its container engine answers" : "its container engine is away, so it gets no new containers");
}

/// Makes an event of each warning that the node's last report did not have.
void take_warnings(Cluster& cluster, const NodeEntry& node, const Report& report) {
  constexpr std::size_t kMostWarnings = 20;
  constexpr std::size_t kLongestWarning = 500;
  std::vector<std::string> warnings = report.warnings;
  std::ranges::move(foreign_volume_warnings(cluster, report, node), std::back_inserter(warnings));
  warnings.resize(std::min(warnings.size(), kMostWarnings));
  for (std::string& warning : warnings) {
    warning = printable(warning.substr(0, kLongestWarning));
    if (std::ranges::count(node.contact.warnings, warning) == 0)
      cluster.note(EventType::NodeWarning, node.name(), warning);
  }
  cluster.contact(node).warnings = std::move(warnings);
}

void take_report(Cluster& cluster, const NodeEntry& node, const Report& report) {
  cluster.depend_on_report(node);
  AgentContact& contact = cluster.contact(node);
  contact.sequence = report.sequence;
  contact.applied_revision = report.revision;
  if (!std::exchange(contact.reported, true)) {
    for (const PodId id : node.pods) {
      if (const Pod& pod = cluster.pod(id); pod.arriving) cluster.agenda().mark_due(cluster.owner(pod));
    }
  }
  if (report.runs_containers) take_engine_status(cluster, node, *report.runs_containers);
  take_warnings(cluster, node, report);
  take_statuses(cluster, node, report);
}

void note_unwanted_pods(Cluster& cluster, const NodeEntry& node, const Report& report) {
  const auto unwanted = std::ranges::count_if(report.pods, [&](const PodStatus& status) {
    const Pod* pod = cluster.find_pod(status.id);
    return status.state < PodState::Stopping && (pod == nullptr || !pod->live());
  });
  if (unwanted == 0) return;
  cluster.note(
      EventType::PodStopping, node.name(),
      fmt::format("stopping {} that had been replaced or removed while the node was away", counted(unwanted, "pod")));
}

std::vector<std::string> gang_addresses(const Cluster& cluster, const Pod& member) {
  std::vector<std::string> addresses(member.extras->gang_size);
  if (addresses.empty()) return addresses;
  for (const Pod* pod : cluster.pods(cluster.deployment(member.deployment).pods)) {
    const NodeEntry* node = pod->active() || pod->conclusive ? cluster.find_node(pod->node) : nullptr;
    if (node != nullptr && pod->replica < member.extras->gang_size)
      addresses[pod->replica] = node->record.reported.address;
  }
  return addresses;
}

}  // namespace

Result<> on_hello(Cluster& cluster, const Hello& hello, Role role) {
  if (auto admitted = check_hello(cluster, hello, role); !admitted) return admitted;
  ++cluster.checks().hellos;
  const NodeEntry* known = cluster.find_node(hello.machine.name);
  const bool was_dead = known != nullptr && known->record.status == NodeStatus::Dead;
  Node record = known != nullptr ? known->record : Node{.role = role};
  record.reported = hello.machine;
  record.agent = hello.agent;
  const bool recovers = std::exchange(record.restored, false) || (known == nullptr && !cluster.header().gaps.empty());
  cluster.put(std::move(record));

  const NodeEntry& node = cluster.node(hello.machine.name);
  if (known == nullptr) {
    const Resources& capacity = hello.machine.capacity;
    cluster.note(EventType::NodeJoined, node.name(),
                 fmt::format("joined with {} and {}", describe(capacity.cpu), describe(capacity.memory)));
  }
  mark_heard(cluster, node);
  cluster.tables().pods.prefetch(node);
  take_volumes(cluster, node, hello.report);
  if (was_dead) take_back_pods(cluster, node, hello.report);
  if (recovers) recover_pods(cluster, node, hello);
  note_unwanted_pods(cluster, node, hello.report);
  take_report(cluster, node, hello.report);
  cluster.queue_assignment(node);
  return {};
}

bool on_heartbeat(Cluster& cluster, const NodeEntry& node, const Heartbeat& heartbeat) {
  if (node.record.status == NodeStatus::Dead) return false;
  mark_heard(cluster, node);
  cluster.set_used(node, heartbeat.used);
  AgentContact& contact = cluster.contact(node);
  contact.above_request.clear();
  for (const PodUse& pod : heartbeat.above_request) {
    if (node.pods.contains(pod.id)) contact.above_request[pod.id] = pod.use;
  }
  take_pod_use(cluster, node, heartbeat);
  return !contact.reported || heartbeat.sequence > contact.sequence ||
         contact.applied_revision < contact.assigned_revision;
}

void on_report(Cluster& cluster, const NodeEntry& node, const Report& report) {
  if (node.record.status == NodeStatus::Dead) return;
  mark_heard(cluster, node);
  if (report.sequence <= node.contact.sequence) return;
  take_volumes(cluster, node, report);
  take_report(cluster, node, report);
}

bool has_fixed_order(const Cluster& cluster, const Pod& pod) {
  if (pod.extras->restarts_asked > 0 || pod.extras->gang_size > 0 || pod.inherited != Crashes()) return false;
  const PodTemplate& running = cluster.template_of(pod);
  return running.borrowed_volume() == nullptr && !running.reads_node() && running.needed_secrets().empty();
}

Assignment assignment_for(const Cluster& cluster, const NodeEntry& node,
                          const std::function<bool(const Pod&)>& is_kept) {
  Assignment assignment{cluster.header().cluster, cluster.header().revision, cluster.config().liveness.heartbeat};
  cluster.tables().pods.prefetch(node);
  assignment.run.reserve(node.pods.size());
  for (const PodId id : node.pods) {
    const Pod& pod = cluster.pod(id);
    if (pod.state == PodState::Stopping) assignment.stopping.push_back(id);
    if (!pod.active()) continue;
    if (is_kept && is_kept(pod)) {
      assignment.kept.push_back(id);
      continue;
    }
    const Deployment& owner = cluster.owner(pod);
    const Volume* borrowed = borrowed_volume(cluster, owner.spec, owner.pod(pod.version));
    assignment.run.push_back({id,
                              pod.name(),
                              pod.deployment,
                              pod.replica,
                              owner.spec.kind,
                              owner.templates.at(pod.version),
                              pod.inherited,
                              pod.volume,
                              pod.version,
                              {},
                              {},
                              pod.extras->restarts_asked,
                              borrowed != nullptr && borrowed->node == node.name() ? borrowed->id : 0,
                              owner.pod(pod.version).sticky ? owner.serial : 0,
                              pod.extras->gpus,
                              pod.extras->gang_port,
                              gang_addresses(cluster, pod)});
  }
  for (const VolumeId id : node.volumes) {
    if (cluster.volumes().at(id).state == VolumeState::Deleting) assignment.delete_volumes.push_back(id);
  }
  return assignment;
}

}  // namespace berth
