#include "server/agents/endpoints.h"

#include <ranges>

#include "model/published_address.h"
#include "server/agents/sessions.h"

namespace berth {
namespace {

/// When most nodes fall silent together, the fault is likelier the server's, and their pods are likely serving still.
/// So are those of a node that is NotReady only because it can take no more.
bool is_reachable(const Cluster& cluster, const Sessions& sessions, const NodeEntry& node) {
  if (node.record.status == NodeStatus::Ready || cluster.in_mass_failure()) return true;
  return sessions.overflows(node.name()) &&
         cluster.now() - node.contact.heard < cluster.config().liveness.not_ready_after;
}

bool may_restart_for_a_service(const PodTemplate& pod) {
  const auto reads_a_service = [](const File& file) {
    return file.is_template && file.on_change == kRestartOnChange &&
           (!file.source.empty() || file.content.find("service") != std::string::npos ||
            file.content.find("routes") != std::string::npos || file.content.find("nomadService") != std::string::npos);
  };
  return pod.any_program(
      [&](const PodTemplate& program) { return std::ranges::any_of(program.files, reads_a_service); });
}

}  // namespace

std::string Endpoint::address() const { return net::Address{*host, static_cast<std::uint16_t>(port)}.authority(); }

std::optional<Endpoint> Endpoints::of_pod(PodId id) const {
  const Pod* pod = cluster.find_pod(id);
  if (pod == nullptr || !pod->active()) return std::nullopt;
  const bool listed =
      pod->healthy() || (for_templates && pod->restarting && may_restart_for_a_service(cluster.template_of(*pod)));
  if (!listed || !(with_silent_nodes || is_reachable(cluster, sessions, cluster.node(pod->node)))) return std::nullopt;
  const std::vector<Port>& ports = cluster.template_of(*pod).ports;
  const auto first = ports.empty() ? pod->ports.begin() : pod->ports.find(ports.front().port);
  if (first == pod->ports.end()) return std::nullopt;
  const std::string& of_node = cluster.node(pod->node).record.reported.address;
  return Endpoint{pod, is_one_interface(pod->extras->published_on) ? &pod->extras->published_on : &of_node,
                  first->second};
}

std::vector<PodId> Endpoints::pods_of(const DeploymentEntry& entry) const {
  std::vector<std::pair<int, PodId>> by_replica;
  for (const PodId id : entry.pods) {
    if (const auto endpoint = of_pod(id)) by_replica.emplace_back(endpoint->pod->replica, id);
  }
  std::ranges::sort(by_replica);
  std::vector<PodId> ids(by_replica.size());
  std::ranges::copy(by_replica | std::views::values, ids.begin());
  return ids;
}

}  // namespace berth
