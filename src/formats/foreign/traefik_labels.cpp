#include "formats/foreign/traefik_labels.h"

#include <re2/re2.h>

#include "formats/keys/relation_keys.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

using TraefikSettings = std::map<std::string, std::string>;

/// The settings of each of the `traefik.http.KIND.NAME.SETTING` labels, by name. Traefik reads them in any case.
std::map<std::string, TraefikSettings> labelled(const TraefikSettings& labels, std::string_view kind) {
  const std::string prefix = fmt::format("traefik.http.{}.", kind);
  std::map<std::string, TraefikSettings> found;
  for (const auto& [label, value] : labels) {
    if (!label.starts_with(prefix)) continue;
    const std::string rest = label.substr(prefix.size());
    found[rest.substr(0, rest.find('.'))][rest.substr(rest.find('.') + 1)] = value;
  }
  return found;
}

/// For `Host(`a`) || Host(`b`)`, `(Host(`a`, `b`)) && PathPrefix(`/c`)` and the like.
Result<std::vector<PublicRoute>> routes_of_rule(std::string rule) {
  static const RE2 kHosts(R"re(Host\([^()]*\)(?:\|\|Host\([^()]*\))*)re");
  static const RE2 kPrefix(R"re((?:^|&&)PathPrefix\([`"]([^`"]*)[`"]\)$|^PathPrefix\([`"]([^`"]*)[`"]\)&&)re");
  static const RE2 kQuoted(R"re([`"]([^`"]*)[`"])re");
  std::erase(rule, ' ');
  std::string last;
  std::string first;
  const bool has_prefix = RE2::PartialMatch(rule, kPrefix, &last, &first) && RE2::Replace(&rule, kPrefix, "");
  const bool is_bracketed = rule.starts_with('(') && rule.ends_with(')');
  if (is_bracketed) rule = rule.substr(1, rule.size() - 2);
  const bool binds_to_one_host = has_prefix && !is_bracketed && rule.find("||") != std::string::npos;
  if (binds_to_one_host || (rule.empty() ? !has_prefix : !RE2::FullMatch(rule, kHosts)))
    return invalid("its rule is more than some Host and one PathPrefix");
  const Result<std::string> path = keys::parse_route_path(has_prefix ? last + first : "/");
  if (!path) return propagate(path);
  if (rule.empty()) return std::vector<PublicRoute>{{.path = *path}};
  std::vector<PublicRoute> routes;
  re2::StringPiece rest(rule);
  for (std::string written; RE2::FindAndConsume(&rest, kQuoted, &written);) {
    const Result<std::string> host = keys::parse_route_host(written);
    if (!host) return propagate(host);
    routes.push_back({*host, *path});
  }
  return routes;
}

Result<std::vector<PublicRoute>> routes_of_router(const TraefikSettings& router,
                                                  const std::map<std::string, TraefikSettings>& services) {
  bool https = false;
  for (const auto& [setting, value] : router) {
    const auto is_usual = [](const std::string& name) {
      return std::ranges::count(names("web", "websecure", "http", "https"), name) > 0;
    };
    if (setting.starts_with("tls") && setting != "tls.options") {
      https = https || value != "false";
    } else if (setting == "entrypoints" && std::ranges::all_of(split(value, ','), is_usual)) {
      https = https || value == "websecure" || value == "https";
    } else if (setting != "rule" && setting != "service") {
      return invalid("it has {}", quote(setting));
    }
  }
  if (!router.contains("rule")) return invalid("it has no rule");
  const auto service = router.contains("service") ? services.find(lower(router.at("service"))) : services.begin();
  if (router.contains("service") && router.at("service").find('@') != std::string::npos)
    return invalid("its service is another provider's");
  int port = 0;
  for (const auto& [setting, value] : service != services.end() ? service->second : TraefikSettings()) {
    if (setting != "loadbalancer.server.port") return invalid("its service has {}", quote(setting));
    port = parse_whole(value, 1, 65535).value_or(0);
  }
  return routes_of_rule(router.at("rule"))
      .map([&](std::vector<PublicRoute> routes) {
        for (PublicRoute& route : routes) route = {route.host, route.path, port, https};
        std::erase_if(routes, [](const PublicRoute& route) { return route.https && route.host.empty(); });
        return routes;
      })
      .and_then([](std::vector<PublicRoute> routes) -> Result<std::vector<PublicRoute>> {
        if (routes.empty()) return invalid("it has TLS and no Host");
        return routes;
      });
}

/// Whether the route would serve a part of its paths that a router, which got no route, guards with a middleware.
bool would_expose(const PublicRoute& route, const TraefikSettings& router) {
  if (!router.contains("middlewares") || !router.contains("rule")) return false;
  const auto guarded = routes_of_rule(router.at("rule"));
  return !guarded || std::ranges::any_of(*guarded, [&](const PublicRoute& part) {
    const bool share_hosts = part.host.empty() || route.host.empty() || part.host == route.host;
    return share_hosts && part.path.starts_with(route.path) &&
           std::tie(part.host, part.path) != std::tie(route.host, route.path);
  });
}

}  // namespace

std::vector<PublicRoute> routes_in_labels(const std::map<std::string, std::string>& labels, Diagnostics& diagnostics,
                                          std::size_t offset) {
  TraefikSettings lowered;
  for (const auto& [label, value] : labels) lowered[lower(label)] = trim(value);
  std::vector<PublicRoute> routes;
  if (lower(lowered["traefik.enable"]) == "false") return routes;
  const auto is_of_other_kind = [](const auto& label) {
    return label.first.starts_with("traefik.tcp.") || label.first.starts_with("traefik.udp.") ||
           label.first.starts_with("traefik.frontend.");
  };
  if (std::ranges::any_of(lowered, is_of_other_kind))
    diagnostics.warning(offset, "only traefik.http.routers become routes");
  const auto services = labelled(lowered, "services");
  for (const auto& [name, router] : labelled(lowered, "routers")) {
    const auto found = routes_of_router(router, services);
    if (!found)
      diagnostics.warning(offset,
                          fmt::format("the Traefik router {} gets no route: {}", quote(name), found.error().message));
    for (const PublicRoute& route : found.value_or(std::vector<PublicRoute>())) {
      const auto same = std::ranges::find_if(
          routes, [&](const PublicRoute& other) { return other.host == route.host && other.path == route.path; });
      if (same != routes.end()) {
        same->https = same->https || route.https;
      } else if (routes.size() <= limits::kRulesOfAKind) {  // One past the limit is enough to be refused.
        routes.push_back(route);
      }
    }
  }
  for (const auto& [name, router] : labelled(lowered, "routers")) {
    if (std::erase_if(routes, [&, &router = router](const PublicRoute& route) { return would_expose(route, router); }) >
        0)
      diagnostics.warning(offset, fmt::format("nor do the routers that would then serve what {} guards", quote(name)));
  }
  return routes;
}

Datum as_key_value(const PublicRoute& route) {
  Datum::Map map{{"path", route.path}, {"port", text_at(0, route.port)}};
  if (!route.host.empty()) map.insert({{"host", route.host}, {"https", Datum::boolean(route.https)}});
  return map;
}

}  // namespace berth
