#include "server/agents/service_lookup.h"

#include "control/requests/lookup.h"
#include "server/auth/crypto.h"
#include "server/auth/project_policy.h"

namespace berth {
namespace {

void add_addresses(const Endpoints& endpoints, const DeploymentEntry& entry, const ServiceName& service,
                   std::vector<ServiceAddress>& addresses) {
  for (const PodId id : endpoints.pods_of(entry)) {
    const Endpoint endpoint = endpoints.of_pod(id).value();
    const Pod& pod = *endpoint.pod;
    const int* port = service.port == 0 ? &endpoint.port : find_in(pod.ports, service.port);
    if (port == nullptr) continue;  // It is of a version without that port.
    const std::string datacenter = endpoints.cluster.node(pod.node).record.machine().datacenter;
    addresses.push_back({service.name, *endpoint.host, *port, service.tags, pod.name(), entry.record.spec.project,
                         pod.node, datacenter});
    if (pod.canary) addresses.back().tags.emplace_back("canary");
  }
}

/// Tells whether one project's templates may find the names that another declares.
class Reach {
 public:
  Reach(const Cluster& cluster, const std::string& reader) : cluster_(cluster), reader_(reader) {}

  [[nodiscard]] bool includes(const std::string& project) {
    return project == reader_ || (!is_closed(reader_) && !is_closed(project));
  }

 private:
  bool is_closed(const std::string& project) {
    const auto [known, is_new] = walled_off_.try_emplace(project);
    if (is_new) known->second = is_walled_off(cluster_, project);
    return known->second;
  }

  const Cluster& cluster_;
  const std::string& reader_;
  std::map<std::string, bool> walled_off_;
};

/// One entry for each name that has a healthy pod: those that deployments declare, and the project's other deployments.
std::vector<ServiceAddress> list_services(const Endpoints& endpoints, const std::string& project) {
  std::map<std::string, std::set<std::string>> tags;
  Reach reach(endpoints.cluster, project);
  for (const auto& [key, entry] : endpoints.cluster.deployments()) {
    const Spec& spec = entry.record.spec;
    if ((spec.services.empty() && spec.project != project) || !reach.includes(spec.project)) continue;
    if (std::ranges::none_of(entry.pods, [&](PodId id) { return endpoints.of_pod(id).has_value(); })) continue;
    if (spec.services.empty()) tags.try_emplace(spec.name);
    for (const ServiceName& service : spec.services)
      tags[service.name].insert(service.tags.begin(), service.tags.end());
  }
  std::vector<ServiceAddress> services;
  services.reserve(tags.size());
  for (const auto& [name, all] : tags) services.push_back({.name = name, .tags = {all.begin(), all.end()}});
  return services;
}

}  // namespace

std::vector<ServedRoute> look_up_routes(const Endpoints& endpoints, std::string_view project) {
  std::vector<ServedRoute> routes;
  for (const auto& [place, keys] : endpoints.cluster.tables().deployments.routes()) {
    if (!is_within(*keys.begin(), project)) continue;
    const auto& [host, path] = place;
    ServedRoute& served =
        routes.emplace_back(ServedRoute{.host = host, .path = path, .project = std::string(project_in(*keys.begin()))});
    served.name = fmt::format("{}-{}-{}", served.project, name_in(*keys.begin()), sha256(host + path).substr(0, 12));
    for (const std::string& key : keys) {
      const DeploymentEntry& entry = endpoints.cluster.deployment(key);
      const auto is_it = [&](const PublicRoute& route) {
        return route.host == served.host && route.path == served.path;
      };
      const PublicRoute& route = *std::ranges::find_if(entry.record.spec.routes, is_it);
      served.https = served.https || route.https;
      served.deployments.push_back(entry.record.spec.name);
      add_addresses(endpoints, entry, {entry.record.spec.name, route.port}, served.addresses);
    }
  }
  return routes;
}

std::vector<std::string> names_leading_to(const Spec& spec) {
  std::vector<std::string> names{spec.key(), spec.name};
  std::ranges::transform(spec.services, std::back_inserter(names), &ServiceName::name);
  return names;
}

std::vector<ServiceAddress> look_up_service(const Endpoints& endpoints, const InputKey& key,
                                            std::set<std::string>& sources) {
  if (key.kind == InputKind::Services) return list_services(endpoints, key.project);
  std::vector<ServiceAddress> addresses;
  // A deployment's own name comes first, so that no other project can take it over.
  const bool qualified = key.name.find('/') != std::string::npos;
  if (qualified && project_in(key.name) != key.project && is_walled_off(endpoints.cluster, key.project)) return {};
  const DeploymentEntry* named = endpoints.cluster.find_deployment(qualified ? key.name : key.project + '/' + key.name);
  if (named != nullptr && named->record.spec.pod.has_ports() &&
      std::ranges::count(named->record.spec.services, key.name, &ServiceName::name) == 0) {
    sources.insert(named->record.spec.key());
    add_addresses(endpoints, *named, {named->record.spec.name}, addresses);
    return addresses;
  }
  Reach reach(endpoints.cluster, key.project);
  for (const auto& [deployment, entry] : endpoints.cluster.deployments()) {
    for (const ServiceName& service : entry.record.spec.services) {
      if (service.name != key.name || !reach.includes(entry.record.spec.project)) continue;
      sources.insert(deployment);
      add_addresses(endpoints, entry, service, addresses);
    }
  }
  return addresses;
}

}  // namespace berth
