#include "server/agents/named_services.h"

#include "model/published_address.h"

namespace berth {
namespace {

Ipv4 host_for_other_nodes(const Endpoint& endpoint, const Machine& machine) {
  const Ipv4 of_node = parse_ipv4(machine.address).value_or(machine.connected_from);
  const Ipv4 host = parse_ipv4(*endpoint.host).value_or(*endpoint.host == machine.address ? of_node : 0);
  // Nodes that are themselves on loopback share one machine.
  return is_loopback(host) && !is_loopback(of_node) ? 0 : host;
}

}  // namespace

NamedService named_service(const Cluster& cluster, const Sessions& sessions, const std::string& key) {
  const DeploymentEntry* entry = cluster.find_deployment(key);
  if (entry == nullptr || entry->record.address == 0) return {key};
  Endpoints endpoints{cluster, sessions};
  std::vector<PodId> pods = endpoints.pods_of(*entry);
  if (pods.empty()) {
    // A node whose agent has died still runs its pods, and trying those is better than refusing.
    endpoints.with_silent_nodes = true;
    pods = endpoints.pods_of(*entry);
  }
  pods.resize(std::min(pods.size(), kMostTargets));
  std::map<std::pair<int, PortProtocol>, std::vector<PortTarget>> by_port;
  for (const PodId id : pods) {
    const Endpoint endpoint = endpoints.of_pod(id).value();
    const Pod& pod = *endpoint.pod;
    if (pod.restarting) continue;
    const std::vector<Port>& declared = cluster.template_of(pod).ports;
    const Machine& machine = cluster.node(pod.node).record.reported;
    for (const auto& [port, host_port] : pod.ports) {
      const auto own = std::ranges::find(declared, port, &Port::port);
      const Port written = own != declared.end() ? *own : Port();
      Endpoint of_port = endpoint;
      if (own != declared.begin()) {
        const std::string& published = published_address(written, machine.publish_address);
        of_port.host = cluster.template_of(pod).driver() == Driver::Container && is_one_interface(published)
                           ? &published
                           : &machine.address;
      }
      for (const PortProtocol protocol : {PortProtocol::Tcp, PortProtocol::Udp}) {
        if (written.protocol == protocol || written.protocol == PortProtocol::Both)
          by_port[{port, protocol}].push_back({id, host_for_other_nodes(of_port, machine), host_port});
      }
    }
  }
  NamedService service{key, entry->record.address, entry->record.spec.aliases};
  for (auto& [port, targets] : by_port) service.ports.push_back({port.first, port.second, std::move(targets)});
  return service;
}

}  // namespace berth
