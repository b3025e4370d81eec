#include "formats/keys/port_keys.h"

#include <set>

#include "formats/keys/name_syntax.h"
#include "formats/keys/node_values.h"
#include "model/text.h"

namespace berth::keys {
namespace {

constexpr int kHighestPort = 65535;

Result<std::string> parse_port_address(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) return parse_ip_address(text.substr(1, text.size() - 2));
  if (text.find(':') == std::string_view::npos) return parse_ip_address(text);
  return invalid("{} is not an address; write an IPv6 one in brackets, as in \"[::1]:8443:443\"", quote(text));
}

const KeyTable<Port>& port_keys() {
  static const KeyTable<Port> kKeys(
      {},
      {
          key<Whole<1, kHighestPort>, &Port::port>("port", "The number by which the pod knows it.").required(),
          key<Whole<0, kHighestPort>, &Port::host>("host", "The host port. By default any free one."),
          key<Word<parse_ip_address>, &Port::address>("address", "Where a container's port is published."),
          key<Choice<PortProtocol>, &Port::protocol>("protocol", "What a container's port is published for."),
          key<Whole<0, kHighestPort>, &Port::to>("to", "What a container listens on, where several ports lead to one."),
          key<Choice<Publish>, &Port::publish>(
              "publish", "same_number has a container listen on the host port's number; none only reserves it."),
      });
  return kKeys;
}

Result<Port> parse_numbers(std::string_view text) {
  constexpr std::size_t kNone = std::string_view::npos;
  const std::size_t last = text.rfind(':');
  const std::string_view outer = last == kNone ? "" : text.substr(0, last);
  const std::size_t after_address = outer.rfind(':');
  const std::string_view host_port = outer.substr(after_address + 1);
  const bool any_host_port = last == kNone || (after_address != kNone && host_port.empty());

  const auto inner = parse_whole(text.substr(last + 1), 1, kHighestPort);
  const auto host = any_host_port ? 0 : parse_whole(host_port, 1, kHighestPort);
  if (!inner || !host)
    return invalid("{} is not a port from 1 to 65535; write 80, or \"8443:443\" to fix the host's", quote(text));
  if (after_address == kNone) return Port{*inner, *host};
  return parse_port_address(outer.substr(0, after_address)).map([&](std::string address) {
    return Port{*inner, *host, std::move(address)};
  });
}

std::string spell_numbers(const Port& port) {
  const std::string host = port.host == 0 ? "" : std::to_string(port.host);
  if (port.address.find(':') != std::string::npos) return fmt::format("[{}]:{}:{}", port.address, host, port.port);
  if (!port.address.empty()) return fmt::format("{}:{}:{}", port.address, host, port.port);
  return host.empty() ? std::to_string(port.port) : fmt::format("{}:{}", host, port.port);
}

}  // namespace

Result<Port> parse_port(std::string_view text) {
  const std::size_t slash = text.find('/');
  Result<Port> port = parse_numbers(text.substr(0, slash));
  if (!port || slash == std::string_view::npos) return port;
  const auto protocol = named<PortProtocol>(lower(text.substr(slash + 1)));
  if (!protocol) return invalid("{} must end in /tcp, /udp or /both", quote(text));
  port->protocol = *protocol;
  return port;
}

bool PortMapping::read(Reader& in, const Value& value, Port& port) {
  return value.is_map() ? port_keys().read(in, value, port) : in.parse(value, port, parse_port);
}

Json PortMapping::write(const Port& port) {
  if (port.publish != Publish::Mapped || port.to != 0) return port_keys().write(port);
  if (port.protocol != PortProtocol::Tcp) return fmt::format("{}/{}", spell_numbers(port), name_of(port.protocol));
  return port == Port{port.port} ? Json(port.port) : Json(spell_numbers(port));
}

Json PortMapping::schema(Definitions& definitions) {
  const Json text = json_literal(R"json({
    "type": ["integer", "string"], "minimum": 1, "maximum": 65535,
    "pattern": "^([0-9]{1,5}:|([0-9.]+|\\[[0-9A-Fa-f:.]+\\]):[0-9]{0,5}:)?[0-9]{1,5}(/(tcp|udp|both))?$"
  })json");
  return definitions.add("port", {{"anyOf", Json::array({text, port_keys().schema(definitions)})}});
}

void read_ports(Reader& in, const Value& deployment, const Value& list, Spec& spec) {
  std::set<int> inner;
  std::set<int> outer;
  ListOf<PortMapping>::read(in, list, spec.pod.ports, [&](const Value& item, const Port& port) {
    if (!inner.insert(port.port).second) {
      const bool for_other_protocol = std::ranges::count(spec.pod.ports, port.protocol, &Port::protocol) == 0;
      in.problem(item, fmt::format("port {} is listed twice{}", port.port,
                                   for_other_protocol ? "; for TCP and UDP, list it once with /both" : ""));
    }
    if (port.host != 0 && !outer.insert(port.host).second)
      in.problem(item, fmt::format("host port {} is listed twice", port.host));
    if (!port.address.empty() && !deployment["image"])
      in.problem(item, "an address is for containers; a process chooses for itself where it listens");
  });
}

}  // namespace berth::keys
