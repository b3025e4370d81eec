#include "control/requests/deployment_requests.h"
#include "control/requests/lookup.h"
#include "model/text.h"
#include "server/agents/endpoints.h"
#include "server/api/route.h"
#include "server/api/views.h"

namespace berth {
namespace {

/// A service with no more endpoints than this is written at one moment, so that its two lists agree.
constexpr std::size_t kMostEndpointsAtOnce = 1000;

Json endpoint_view(const Endpoint& endpoint) {
  const Pod& pod = *endpoint.pod;
  Json ports = Json::object();
  for (const auto& [port, host_port] : pod.ports) ports[std::to_string(port)] = host_port;
  return {{"pod", pod.name()},
          {"node", pod.node},
          {"host", *endpoint.host},
          {"ports", std::move(ports)},
          {"canary", pod.canary}};
}

JsonWriter service_view(const Endpoints& endpoints, const DeploymentEntry& entry) {
  const auto pods = std::make_shared<const std::vector<PodId>>(endpoints.pods_of(entry));
  const auto list_of = [&](auto view) {
    return json_list(pods->size(), [endpoints, pods, view](std::size_t i) {
      const auto endpoint = endpoints.of_pod((*pods)[i]);
      return endpoint ? Json(std::invoke(view, *endpoint)) : Json();
    });
  };
  const Spec& spec = entry.record.spec;
  JsonWriter view = json_object(
      {{"project", json_value(spec.project)},
       {"name", json_value(spec.name)},
       {"deployment", json_value(spec.name)},
       {"domain_name", json_value(domain_name_view(entry.record))},
       {"service_address", json_value(entry.record.address == 0 ? Json() : Json(spell_ipv4(entry.record.address)))},
       {"addresses", list_of(&Endpoint::address)},
       {"endpoints", list_of(endpoint_view)}});
  if (pods->size() > kMostEndpointsAtOnce) return view;
  return in_one_piece(std::move(view));
}

Json prometheus_view(const Cluster& cluster, const Endpoint& endpoint) {
  const Pod& pod = *endpoint.pod;
  Json labels{{"project", project_in(pod.deployment)},
              {"deployment", name_in(pod.deployment)},
              {"pod", pod.name()},
              {"node", pod.node},
              {"__meta_berth_canary", pod.canary ? "true" : "false"},
              {"__meta_berth_replica", std::to_string(pod.replica)},
              {"__meta_berth_datacenter", cluster.node(pod.node).record.machine().datacenter}};
  for (const auto& [port, host_port] : pod.ports)
    labels[fmt::format("__meta_berth_port_{}", port)] = std::to_string(host_port);
  return {{"targets", Json::array({endpoint.address()})}, {"labels", std::move(labels)}};
}

bool has_ports(const Cluster& cluster, const DeploymentEntry& entry) {
  const Deployment& record = entry.record;
  if (record.removed) return false;
  if (record.spec.pod.has_ports() || record.pod(record.version_to_run()).has_ports()) return true;
  return std::ranges::any_of(cluster.pods(entry.pods),
                             [](const Pod* pod) { return pod->active() && !pod->ports.empty(); });
}

Reply get_services(Call& call) {
  std::vector<std::string> services;
  if (call.query("deployment").empty()) {
    for (const auto& [key, entry] : call.cluster.deployments()) {
      if (call.sees(key) && has_ports(call.cluster, entry)) services.push_back(key);
    }
  } else if (const auto entry = require_deployment(call.cluster, call.query("deployment"), call.bearer.project)) {
    services.push_back((*entry)->record.spec.key());
  } else {
    return propagate(entry);
  }
  const std::string format = call.query("format");
  const Endpoints endpoints{call.cluster, call.sessions};
  if (format.empty() || format == "json") {
    return call.list(std::move(services), [endpoints](const std::string& key) {
      const DeploymentEntry* entry = endpoints.cluster.find_deployment(key);
      return entry == nullptr ? JsonWriter() : service_view(endpoints, *entry);
    });
  }
  if (format != "prometheus") return invalid("format: must be json or prometheus, not {}", quote(format));
  std::vector<PodId> pods;
  for (const std::string& key : services)
    std::ranges::copy(endpoints.pods_of(call.cluster.deployment(key)), std::back_inserter(pods));
  return call.list(std::move(pods), [endpoints](PodId id) {
    const auto endpoint = endpoints.of_pod(id);
    return endpoint ? prometheus_view(endpoints.cluster, *endpoint) : Json();
  });
}

}  // namespace

void add_service_routes(std::vector<Route>& routes) {
  routes.push_back({"GET", "services", {"deployment", "format", "limit", "offset"}, get_services});
}

}  // namespace berth
