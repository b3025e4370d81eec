// How a service is reached: its ports, its names and its routes.

#include <re2/re2.h>

#include <algorithm>

#include "formats/compose/extends.h"
#include "formats/compose/service.h"
#include "formats/foreign/traefik_labels.h"
#include "formats/keys/parse_names.h"
#include "model/find_in.h"
#include "model/ipv4.h"
#include "model/text.h"

namespace berth::compose {
namespace {

constexpr int kHighestPort = 65535;
constexpr std::size_t kMostPorts = 1024;
constexpr Fates kPortKeys{"target published host_ip protocol", "name app_protocol mode"};
constexpr Fates kAttachmentKeys{"aliases", "priority gw_priority interface_name driver_opts",
                                "ipv4_address ipv6_address link_local_ips mac_address"};

/// `[[ADDRESS:]PUBLISHED:]TARGET[/PROTOCOL]`, where a number may be a range.
Datum::Map expand_port(const std::string& text) {
  static const RE2 kPort(R"((?:(?:(.+):)?([\d-]*):)?([\d-]+)(?:/(\w+))?)");
  std::string address;
  std::string published;
  std::string target;
  std::string protocol;
  if (!RE2::FullMatch(text, kPort, &address, &published, &target, &protocol))
    hcl::fault(0, "{} is not a port; write it like 80, \"8080:80\" or \"127.0.0.1:53:53/udp\"", quote(text));
  return {{"host_ip", address}, {"published", published}, {"target", target}, {"protocol", protocol}};
}

struct PortRange {
  int first = 0;
  int count = 0;
};

PortRange range_in(const Section& port, std::string_view key) {
  return port.attempt(key, [](const Datum& value) -> PortRange {
    const std::string text = value.text();
    if (text.empty() || text == "0") return {};
    const auto first = parse_whole(text.substr(0, text.find('-')), 1, kHighestPort);
    const auto last = parse_whole(text.substr(text.find('-') + 1), 1, kHighestPort);
    if (!first || !last || *last < *first)
      hcl::fault(0, "{} is not a port from 1 to 65535, or a range of them", quote(text));
    return {*first, *last - *first + 1};
  });
}

bool is_local(const std::string& address) { return address == "::1" || is_loopback(parse_ipv4(address).value_or(0)); }

/// Berth lists a port of a pod once, where Compose may list it for each protocol and for each host port.
class PortList {
 public:
  void add(Port port, std::uint32_t offset) {
    for (auto& [known, place] : ports_) {
      const bool is_same = (known.to != 0 ? known.to : known.port) == port.port;
      if (!is_same || (port.host != 0 && known.host != port.host)) continue;
      if (port.host != 0 && known.address != port.address) {
        const bool are_local = is_local(known.address) && is_local(port.address);
        known.address = are_local ? "127.0.0.1" : "";
      }
      if (known.protocol != port.protocol) known.protocol = PortProtocol::Both;
      return;
    }
    if (has(port.port)) {
      port.to = std::exchange(port.port, kHighestPort);
      while (has(port.port)) --port.port;
    }
    ports_.emplace_back(std::move(port), offset);
  }

  /// For a container on the host's network.
  void fix_host_numbers() {
    std::erase_if(ports_, [](const auto& known) { return known.first.to != 0; });
    for (auto& [port, offset] : ports_) port = {.port = port.port, .host = port.port, .protocol = port.protocol};
  }

  [[nodiscard]] std::size_t size() const { return ports_.size(); }
  [[nodiscard]] bool has(int number) const {
    return std::ranges::any_of(ports_, [&](const auto& known) { return known.first.port == number; });
  }

  [[nodiscard]] Datum::List written() const {
    Datum::List list;
    for (const auto& [port, offset] : ports_) {
      Datum::Map map{{"port", std::to_string(port.port)},
                     {"host", std::to_string(port.host)},
                     {"to", std::to_string(port.to)},
                     {"protocol", std::string(name_of(port.protocol))}};
      if (!port.address.empty()) map["address"] = port.address;
      list.push_back(Datum(std::move(map)).at(offset));
    }
    return list;
  }

 private:
  std::vector<std::pair<Port, std::uint32_t>> ports_;
};

void add_port(Service& service, const Section& written, PortList& ports) {
  const PortRange target = range_in(written, "target");
  PortRange published = range_in(written, "published");
  const std::string protocol = lower(written.text("protocol"));
  std::string address = written.text("host_ip");
  std::erase_if(address, [](char c) { return c == '[' || c == ']'; });
  if (is_blank(written["target"])) return written.problem("", "needs a target");
  if (!protocol.empty() && protocol != "tcp" && protocol != "udp")
    return written.unsupported("protocol", "must be tcp or udp");
  if (ports.size() + target.count > kMostPorts)
    return written.unsupported("", "more than the limit of 1,024 ports; use network_mode: host");
  if (target.count == 1 && published.count > 1) {
    written.warning("", "gets any free host port, which may be outside the range");
    published = {};
  }
  if (published.count != 0 && published.count != target.count)
    return written.problem("", "its two ranges differ in length");
  if (is_local(address) && service.project.services().size() > 1)
    written.warning("", "is on a loopback address, so only pods on the same node reach it by name");
  service.project.allowance().take_steps(static_cast<std::size_t>(target.count) * (1 + ports.size() / 16),
                                         written.offset());
  for (int i = 0; i < target.count; ++i) {
    ports.add({.port = target.first + i,
               .host = published.count == 0 ? 0 : published.first + i,
               .address = address,
               .protocol = protocol == "udp" ? PortProtocol::Udp : PortProtocol::Tcp},
              written.offset());
  }
}

std::set<std::string> own_names(const std::string& name, const Section& keys) {
  std::set<std::string> all{name, keys.text("container_name"), keys.text("hostname")};
  for (const auto& [network, attachment] : keys["networks"].is_map() ? keys["networks"].members() : Datum::Map()) {
    const std::vector<std::string> aliases =
        checked(keys.section("networks"), network, kAttachmentKeys).texts("aliases");
    all.insert(aliases.begin(), aliases.end());
  }
  std::erase_if(all, [](const std::string& each) { return !parse_plain_name(each); });
  return all;
}

void add_aliases(Service& service) {
  std::set<std::string> all = own_names(service.name, service.keys);
  if (const auto* linked = find_in(service.relations.aliases, service.name)) all.insert(linked->begin(), linked->end());
  all.erase(made_dns_safe(service.name));
  service.deployment["aliases"] = Datum::List(all.begin(), all.end());
}

void add_extra_hosts(Service& service) {
  Datum::Map hosts;
  for (const auto& [name, address] : pairs_in(service.keys, "extra_hosts")) {
    // The older spelling has a colon in place of the equals sign.
    const std::size_t colon = address ? std::string::npos : name.find(':');
    std::string text = colon != std::string::npos                          ? name.substr(colon + 1)
                       : address.is_list() || address.is_map() || !address ? ""
                                                                           : address.text();
    std::erase_if(text, [](char c) { return c == '[' || c == ']'; });
    hosts[name.substr(0, colon)] = text_at(address.offset(), text);
  }
  service.deployment["extra_hosts"] = std::move(hosts);
}

void add_routes(Service& service, PortList& ports) {
  Datum::Map all = pairs_in(service.keys.section("deploy"), "labels");
  all.merge(Datum::Map(service.deployment.at("labels").members()));
  std::map<std::string, std::string> labels;
  std::uint32_t offset = 0;
  for (const auto& [name, value] : all) {
    if (!lower(name).starts_with("traefik.") || value.type() != Datum::Type::Text) continue;
    labels[name] = value.text();
    offset = value.offset();
  }
  Datum::List routes;
  for (const PublicRoute& route : routes_in_labels(labels, service.keys.diagnostics(), offset)) {
    if (route.port != 0 && !ports.has(route.port)) ports.add({route.port}, offset);
    routes.push_back(as_key_value(route).at(offset));
  }
  service.deployment["routes"] = std::move(routes);
}

}  // namespace

void find_names_in_use(Project& project, Relations& relations) {
  static const RE2 kHostAndPort(R"(([A-Za-z0-9][\w.-]*):(\d{2,5})\b)");
  std::map<std::string, std::string> service_by_name;
  for (const auto& [name, keys] : project.services()) {
    for (const std::string& each : own_names(name, keys)) service_by_name[each] = name;
    for (const std::string& link : keys.texts("links")) {
      const std::string linked = link.substr(0, link.find(':'));
      const std::string alias = link.substr(link.find(':') + 1);
      relations.aliases[linked].insert(alias);
      service_by_name.emplace(alias, linked);
    }
  }
  for (const auto& [name, keys] : project.services()) {
    const std::string text =
        Datum(Datum::List{environment_of(project, keys), keys["command"], keys["entrypoint"]}).to_json();
    project.allowance().take_bytes(text.size());
    re2::StringPiece rest(text);
    int port = 0;
    for (std::string host; RE2::FindAndConsume(&rest, kHostAndPort, &host, &port);) {
      if (service_by_name.contains(host) && port > 0 && port <= kHighestPort)
        relations.mentioned_ports[service_by_name.at(host)].insert(port);
    }
  }
}

void add_network(Service& service) {
  const Section& keys = service.keys;
  const std::string mode = keys.text("network_mode");
  if (mode.find(':') != std::string::npos) {
    keys.unsupported("network_mode", "only the `tasks` of one deployment share a network");
  } else if (!mode.empty() && mode != "bridge" && mode != "default") {
    service.deployment["network_mode"] = keys["network_mode"];
  }
  add_extra_hosts(service);
  add_aliases(service);
  if (mode == "none") return;
  PortList ports;
  for (const char* key : {"ports", "expose"}) {
    for (const Section& port : long_forms(keys, key, kPortKeys, expand_port)) add_port(service, port, ports);
  }
  const auto* mentioned = find_in(service.relations.mentioned_ports, service.name);
  for (const int port : mentioned != nullptr ? *mentioned : std::set<int>()) {
    if (!ports.has(port) && ports.size() < kMostPorts) ports.add({port}, keys.offset());
  }
  add_routes(service, ports);
  if (mode == "host") ports.fix_host_numbers();
  service.deployment["ports"] = ports.written();
  if (ports.size() > 0) service.deployment["leave_port_variable"] = "true";
  const bool has_company = service.project.services().size() > 1 || !is_blank(service.deployment["routes"]);
  if (has_company && mode != "host" && !service.relations.run_once.contains(service.name))
    service.deployment["image_ports"] = "true";
}

}  // namespace berth::compose
