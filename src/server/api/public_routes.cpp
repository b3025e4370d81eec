// The route that tells reverse proxies of deployments' public routes.

#include "formats/keys/parse_names.h"
#include "model/text.h"
#include "server/agents/service_lookup.h"
#include "server/api/route.h"

namespace berth {
namespace {

constexpr const char* kRedirect = "redirect-to-https";

std::string authority_of(const ServiceAddress& address) {
  return net::Address{address.host, static_cast<std::uint16_t>(address.port)}.authority();
}

Json served_route_view(const ServedRoute& route) {
  Json addresses = Json::array();
  for (const ServiceAddress& address : route.addresses) addresses.push_back(authority_of(address));
  return {{"host", route.host},
          {"path", route.path},
          {"https", route.https},
          {"project", route.project},
          {"deployments", route.deployments},
          {"addresses", std::move(addresses)}};
}

/// Appends, since `map[name]` would search all the members before it.
void add_member(Json& map, std::string name, Json value) {
  map.get_ref<Json::object_t&>().emplace_back(std::move(name), std::move(value));
}

/// The dynamic configuration that Traefik's HTTP provider reads. Traefik refuses an empty object or list in it.
Json traefik_view(const std::vector<ServedRoute>& routes, const std::string& resolver) {
  if (routes.empty()) return Json::object();
  Json routers = Json::object();
  Json services = Json::object();
  for (const ServedRoute& route : routes) {
    const std::string prefix = fmt::format("PathPrefix(`{}`)", route.path);
    Json router{{"rule", route.host.empty() ? prefix : fmt::format("Host(`{}`) && {}", route.host, prefix)},
                {"service", route.name}};
    // A route with a host comes before any without, and then the longer path does.
    router["priority"] = route.path.size() + (route.host.empty() ? 0 : 1000);
    if (route.https) {
      Json secure = router;
      secure["tls"] = resolver.empty() ? Json::object() : Json{{"certResolver", resolver}};
      add_member(routers, route.name + "-https", std::move(secure));
      router["middlewares"] = Json::array({kRedirect});
    }
    add_member(routers, route.name, std::move(router));
    Json balancer{{"passHostHeader", true}};
    for (const ServiceAddress& address : route.addresses)
      balancer["servers"].push_back({{"url", "http://" + authority_of(address)}});
    add_member(services, route.name, {{"loadBalancer", std::move(balancer)}});
  }
  const Json middlewares{{kRedirect, {{"redirectScheme", {{"scheme", "https"}}}}}};
  return {{"http", {{"routers", std::move(routers)}, {"services", std::move(services)}, {"middlewares", middlewares}}}};
}

Reply get_routes(Call& call) {
  const std::string format = call.query("format");
  const std::string resolver = call.query("cert_resolver");
  if (const auto valid = parse_plain_name(resolver); !resolver.empty() && !valid)
    return invalid("cert_resolver: {}", valid.error().message);
  std::vector<ServedRoute> routes = look_up_routes({call.cluster, call.sessions}, call.bearer.project);
  if (format == "traefik") return json_response(traefik_view(routes, resolver));
  if (!format.empty() && format != "json") return invalid("format: must be json or traefik, not {}", quote(format));
  return call.list(std::move(routes), served_route_view);
}

}  // namespace

void add_public_routes(std::vector<Route>& routes) {
  routes.push_back({"GET", "routes", {"format", "cert_resolver", "limit", "offset"}, get_routes});
}

}  // namespace berth
