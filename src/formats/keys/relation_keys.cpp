#include "formats/keys/relation_keys.h"

#include <re2/re2.h>

#include "formats/keys/name_syntax.h"
#include "model/limits.h"

namespace berth::keys {
namespace {

constexpr std::size_t kMostUses = 1000;

const KeyTable<ServiceName>& service_keys() {
  static const KeyTable<ServiceName> kKeys(
      {.name = "serviceName"},
      {
          key<Name, &ServiceName::name>("name", "As a template's `service` asks for it.").required(),
          key<Whole<0, 65535>, &ServiceName::port>("port", "One of the pod's ports. By default the first."),
          key<ListOf<Text>, &ServiceName::tags>("tags", "By which a template can choose."),
      });
  return kKeys;
}

void read_services(Reader& in, const Value& /*deployment*/, const Value& list, Spec& spec) {
  ListOf<Nested<service_keys>, limits::kRulesOfAKind>::read(
      in, list, spec.services, [&](const Value& item, const ServiceName& service) {
        if (service.port != 0 && std::ranges::count(spec.pod.ports, service.port, &Port::port) == 0)
          in.problem(item["port"], "is not under ports");
      });
}

Result<std::string> parse_service_key(std::string_view text) {
  if (text.find('/') != std::string_view::npos && parse_dns_name(project_in(text)) && parse_dns_name(name_in(text)))
    return std::string(text);
  return invalid("{} is not a service of a project; write it like billing/db", quote(text));
}

const KeyTable<PublicRoute>& route_keys() {
  static const KeyTable<PublicRoute> kKeys(
      {.name = "route"},
      {
          key<Word<parse_route_host>, &PublicRoute::host>("host", "A domain name. By default any."),
          key<Word<parse_route_path>, &PublicRoute::path>("path", "What the request's path starts with.")
              .written_by([](const PublicRoute& route) { return Json(route.path); }),
          key<Whole<0, 65535>, &PublicRoute::port>("port", "One of the pod's ports. By default the first."),
          key<Flag, &PublicRoute::https>("https", "Serves it over TLS, and redirects plain requests."),
      });
  return kKeys;
}

void read_routes(Reader& in, const Value& /*deployment*/, const Value& list, Spec& spec) {
  ListOf<Nested<route_keys>, limits::kRulesOfAKind>::read(
      in, list, spec.routes, [&](const Value& item, const PublicRoute& route) {
        const auto is_same = [&](const PublicRoute& other) {
          return other.host == route.host && other.path == route.path;
        };
        const bool is_listed = std::ranges::count(spec.pod.ports, route.port, &Port::port) > 0;
        if (!spec.pod.has_ports()) {
          in.problem(item, "leads to a port of the pod, and there are no ports");
        } else if (route.port != 0 && !is_listed && !spec.pod.image_ports) {
          in.problem(item["port"], "is not under ports");
        }
        if (std::ranges::any_of(spec.routes, is_same)) in.problem(item, "is listed twice");
        if (route.https && !item["host"]) in.problem(item["https"], "needs a host, for the certificate");
        if (item.size == 0) in.problem(item, "needs a host or a path");
      });
}

}  // namespace

KeyTable<Spec>::Rows relation_keys() {
  return {
      key<ListOf<DnsName, limits::kRulesOfAKind>, &Spec::after>(
          "after", "Deployments of its project that must be healthy, or have succeeded, before a new version starts.")
          .examples(R"([["migrate"]])"),
      key<ListOf<Nested<service_keys>>, &Spec::services>("services",
                                                         "Further names under which templates find its pods.")
          .examples(R"([[{"name": "api", "port": 80, "tags": ["v2"]}]])")
          .read_by(read_services),
      key<ListOf<Word<parse_service_key>, kMostUses>, &Spec::uses>(
          "uses", "Services of other projects that its pods reach by name.")
          .examples(R"([["billing/db"]])"),
      key<ListOf<Word<parse_plain_name>, limits::kRulesOfAKind>, &Spec::aliases>(
          "aliases", "Further names by which its project's pods reach it."),
      key<ListOf<Nested<route_keys>>, &Spec::routes>("routes",
                                                     "The hosts and paths at which a reverse proxy should serve it.")
          .examples(R"([[{"host": "shop.example.com", "path": "/api", "port": 80, "https": true}]])")
          .read_by(read_routes),
  };
}

Result<std::string> parse_route_host(std::string_view text) {
  static const RE2 kHost(R"([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?(\.[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)*)");
  if (const std::string host = lower(text); RE2::FullMatch(host, kHost)) return check_name(host);
  return invalid("{} is not a domain name; write it like shop.example.com, with no scheme, port or wildcard",
                 quote(text));
}

Result<std::string> parse_route_path(std::string_view text) {
  static const RE2 kPath(R"(/|(/\.?[\w~@+=,:-][\w.~@+=,:-]*)+/?)");
  if (RE2::FullMatch({text.data(), text.size()}, kPath)) return check_name(text);
  return invalid("{} is not a route's path; write it like /api, from letters, digits and _ . ~ @ + = , : -",
                 quote(text));
}

}  // namespace berth::keys
