#include "control/requests/deployment_requests.h"
#include "control/requests/lookup.h"
#include "model/text.h"
#include "server/api/route.h"

namespace berth {
namespace {

struct Endpoint {
  const Pod* pod;
  std::string host;
  /// `host:port`, for the pod's first port.
  std::string address;
};

/// When most nodes fall silent together, the fault is likelier the server's, and their pods are likely serving still.
bool is_reachable(const Cluster& cluster, const NodeEntry& node) {
  return node.record.status == NodeStatus::Ready || cluster.in_mass_failure();
}

std::vector<Endpoint> endpoints_of(const Cluster& cluster, const DeploymentEntry& entry) {
  std::vector<Endpoint> endpoints;
  for (const Pod* pod : cluster.pods(entry.pods)) {
    if (!pod->healthy() || !is_reachable(cluster, cluster.node(pod->node))) continue;
    const std::vector<Port>& ports = cluster.template_of(*pod).ports;
    const auto first = ports.empty() ? pod->ports.end() : pod->ports.find(ports.front().port);
    if (first == pod->ports.end()) continue;
    const std::string& host = cluster.node(pod->node).record.reported.address;
    endpoints.push_back({pod, host, net::Address{host, static_cast<std::uint16_t>(first->second)}.authority()});
  }
  std::ranges::stable_sort(endpoints, {}, [](const Endpoint& endpoint) { return endpoint.pod->replica; });
  return endpoints;
}

Json service_view(const Cluster& cluster, const DeploymentEntry& entry) {
  const Spec& spec = entry.record.spec;
  Json view{{"project", spec.project},
            {"name", spec.name},
            {"deployment", spec.name},
            {"addresses", Json::array()},
            {"endpoints", Json::array()}};
  for (const auto& [pod, host, address] : endpoints_of(cluster, entry)) {
    Json ports = Json::object();
    for (const auto& [port, host_port] : pod->ports) ports[std::to_string(port)] = host_port;
    view["addresses"].push_back(address);
    view["endpoints"].push_back(
        {{"pod", pod->name()}, {"node", pod->node}, {"host", host}, {"ports", std::move(ports)}});
  }
  return view;
}

Json prometheus_view(const Cluster& cluster, const Endpoint& endpoint) {
  const Pod& pod = *endpoint.pod;
  Json labels{{"project", project_in(pod.deployment)},
              {"deployment", name_in(pod.deployment)},
              {"pod", pod.name()},
              {"node", pod.node},
              {"__meta_berth_replica", std::to_string(pod.replica)},
              {"__meta_berth_datacenter", cluster.node(pod.node).record.machine().datacenter}};
  for (const auto& [port, host_port] : pod.ports)
    labels[fmt::format("__meta_berth_port_{}", port)] = std::to_string(host_port);
  return {{"targets", Json::array({endpoint.address})}, {"labels", std::move(labels)}};
}

bool has_ports(const DeploymentEntry& entry) {
  return !entry.record.removed && std::ranges::any_of(entry.record.templates, [](const auto& version) {
    return !version.second->ports.empty();
  });
}

Reply get_services(Call& call) {
  std::vector<const DeploymentEntry*> services;
  if (call.query("deployment").empty()) {
    for (const auto& [key, entry] : call.cluster.deployments()) {
      if (has_ports(entry)) services.push_back(&entry);
    }
  } else if (const auto entry = require_deployment(call.cluster, call.query("deployment"))) {
    services.push_back(*entry);
  } else {
    return propagate(entry);
  }
  const std::string format = call.query("format");
  if (format.empty() || format == "json")
    return call.list(services.size(), [&](std::size_t i) { return service_view(call.cluster, *services[i]); });
  if (format != "prometheus") return invalid("format: must be json or prometheus, not {}", quote(format));
  std::vector<Endpoint> endpoints;
  for (const DeploymentEntry* entry : services)
    std::ranges::move(endpoints_of(call.cluster, *entry), std::back_inserter(endpoints));
  return call.list(endpoints.size(), [&](std::size_t i) { return prometheus_view(call.cluster, endpoints[i]); });
}

}  // namespace

void add_service_routes(std::vector<Route>& routes) {
  routes.push_back({"GET", "services", {"deployment", "format", "limit", "offset"}, get_services});
}

}  // namespace berth
