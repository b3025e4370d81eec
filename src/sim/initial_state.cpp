// The cluster as it is when a scenario starts.

#include "control/nodes/agents.h"
#include "control/reconcile/pod_steps.h"
#include "control/requests/deployment_requests.h"
#include "sim/simulation.h"

namespace berth {

void Simulation::set_up(const Scenario& scenario) {
  stored_.header = {.cluster = "simulated", .revision = 1, .config = scenario.config};
  for (const NodeSpec& node : scenario.nodes) {
    Host& host = add_host(node);
    // A node that is not ready is silent, and so dies unless it is reconnected.
    host.linked = node.status != NodeStatus::NotReady;
    if (node.status == NodeStatus::Dead) host.agent.power_off();
    stored_.nodes[node.machine.name] = {.reported = node.machine,
                                        .agent = host.agent.hello().agent,
                                        .status = node.status,
                                        .scheduling = node.cordoned ? Scheduling::Cordoned : Scheduling::Open,
                                        .failures = node.failures,
                                        .other_pods = node.pods};
  }
  cluster_ = std::make_unique<Cluster>(stored_, options_, world_.now());
  for (const Spec& spec : scenario.deployments) {
    if (const auto declared = declare(*cluster_, spec); !declared) remark("refused", declared.error().message);
  }

  // The scenario's `pods` were placed before the start, so the events of placing them are dropped.
  const std::size_t events_so_far = cluster_->notifications().events.size();
  for (const PlacedPod& placed : scenario.pods) place_initial_pod(placed);
  if (cluster_->changed()) cluster_->changes().apply_to(stored_);
  Notifications notifications = cluster_->commit();
  notifications.events.resize(events_so_far);
  events_ = std::move(notifications.events);
  for (const Spec& spec : scenario.deployments) never_whole_.insert(spec.key());
  for (Host& host : hosts_) {
    const NodeEntry& node = cluster_->node(host.agent.machine().name);
    for (const VolumeId id : node.volumes) host.agent.adopt(cluster_->volumes().at(id));
    for (const PodOrder& order : assignment_for(*cluster_, node).run) host.agent.adopt(order);
    connect(host);
  }
  commit();
  note_whole_deployments();
}

void Simulation::place_initial_pod(const PlacedPod& placed) {
  const DeploymentEntry* entry = cluster_->find_deployment(placed.deployment);
  if (entry == nullptr) return;
  const NodeEntry& node = cluster_->node(placed.node);
  Pod pod = new_pod(*cluster_, entry->record, placed.replica, Cause::Deploy);
  if (entry->record.spec.kind == Kind::System) pod.home = placed.node;
  const Pod& stored = cluster_->put(std::move(pod));
  if (!placed.pending && node.record.status != NodeStatus::Dead) return start_pod(*cluster_, stored, node);
  if (entry->record.spec.pod.binds())
    cluster_->put(
        Volume{cluster_->next_serial(), placed.deployment, placed.replica, {}, placed.node, VolumeState::Present});
}

}  // namespace berth
