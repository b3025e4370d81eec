#include <set>

#include "formats/nomad/group.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

/// Berth identifies a port by the number that the pod listens on. Ports that have none are numbered from here.
constexpr std::int64_t kFirstMadeUpPort = 20000;

std::vector<Stanza> networks_of(const Group& group) {
  std::vector<Stanza> networks = group.stanza.blocks("network");
  for (const Stanza& task : group.tasks) {
    for (Stanza& network : task.block("resources").blocks("network")) networks.push_back(std::move(network));
  }
  return networks;
}

NamedPort port_in(const Stanza& port, const Stanza& port_map, bool container) {
  const std::string label = port.label();
  const std::int64_t host = port.whole("static").value_or(0);
  const std::int64_t to = port_map[label] ? port_map.whole(label).value_or(0) : port.whole("to", -1).value_or(0);
  if (label.empty()) port.problem("", "needs a label, as in port \"http\" {}");
  if (!port.text("host_network").empty() && port.text("host_network") != "default")
    port.unsupported("host_network", "Berth opens a port on every address of its node");
  if (!container && to > 0 && to != host)
    port.unsupported("to", "a process listens on the host's port itself; take this out, and have it use NOMAD_PORT_" +
                               printable(label));
  return {label, to > 0 ? to : host, host, port.offset()};
}

}  // namespace

void find_ports(Group& group) {
  const Stanza port_map("port_map", Datum(group.main.block("config").pairs("port_map")).at(group.main.offset()),
                        group.job.diagnostics());
  std::set<std::int64_t> inner;
  std::set<std::int64_t> outer;
  for (const Stanza& network : networks_of(group)) {
    if (const std::string mode = network.text("mode"); !mode.empty() && mode != "host" && mode != "bridge")
      network.unsupported("mode", "Berth has no networks of its own; use host or bridge");
    if (network.text("mode") == "bridge" && !group.is_container()) network.ignored("mode");
    for (const Stanza& stanza : network.blocks("port")) {
      NamedPort port = port_in(stanza, port_map, group.is_container());
      const bool again = port.host != 0 && !outer.insert(port.host).second;
      if (again || (port.inner != 0 && !inner.insert(port.inner).second)) {
        stanza.unsupported("", "another port of the group has the same number, and Berth maps each number once");
        port.inner = 0;
      }
      if (!again) group.ports.push_back(std::move(port));
    }
  }
  std::int64_t next = kFirstMadeUpPort;
  for (NamedPort& port : group.ports) {
    while (inner.contains(next)) ++next;
    if (port.inner == 0) port.inner = next++;
  }
}

void add_ports(Group& group) {
  Datum::List ports;
  for (const NamedPort& port : group.ports)
    ports.push_back(text_at(port.offset,
                            port.host == 0 ? std::to_string(port.inner) : fmt::format("{}:{}", port.host, port.inner)));
  group.deployment["ports"] = std::move(ports);
}

}  // namespace berth::nomad
