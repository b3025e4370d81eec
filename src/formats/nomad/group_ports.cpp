// A group's `network` blocks, and its tasks'.

#include <set>

#include "formats/nomad/group.h"
#include "model/container.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

/// Berth identifies a port by the number that the pod listens on. Ports that have none are numbered from here.
constexpr std::int64_t kFirstMadeUpPort = 20000;

constexpr std::string_view kCniPrefix = "cni/";

/// Each with the position of its task, or -1.
std::vector<std::pair<Stanza, int>> networks_of(const Group& group) {
  std::vector<std::pair<Stanza, int>> networks;
  for (Stanza& network : group.stanza.blocks("network")) networks.emplace_back(std::move(network), -1);
  for (int i = 0; i < std::ssize(group.tasks); ++i) {
    for (Stanza& network : group.tasks[i].block("resources").blocks("network"))
      networks.emplace_back(std::move(network), i);
  }
  return networks;
}

bool is_on_host_network(const Stanza& task) {
  return !runs_container(task) || task.block("config").text("network_mode") == kHostNetwork;
}

/// The numbers that the tasks' `port_map`s give, by label, for the ports of one task or, with -1, of the group.
Stanza port_map_for(const Group& group, int task) {
  Datum::Map numbers;
  for (int i = 0; i < std::ssize(group.tasks); ++i) {
    if (task < 0 || task == i) numbers.merge(group.tasks[i].block("config").pairs("port_map"));
  }
  return {"port_map", Datum(std::move(numbers)).at(group.main.offset()), group.job.diagnostics()};
}

NamedPort port_in(const Group& group, const Stanza& port, const Stanza& port_map) {
  const std::string label = port.label();
  const std::int64_t host = port.whole("static").value_or(0);
  std::int64_t to = port_map[label] ? port_map.whole(label).value_or(0) : port.whole("to", -1).value_or(0);
  if (label.empty()) port.problem("", "needs a label, as in port \"http\" {}");
  if (!port.text("host_network").empty() && port.text("host_network") != "default")
    port.unsupported("host_network", "Berth opens a port on every address of its node");
  if (group.is_container() && is_on_host_network(group.main)) to = 0;  // Nothing is mapped there, in Nomad either.
  if (group.is_container() || to <= 0 || to == host) return {label, to > 0 ? to : host, host, port.offset()};
  if (is_bridged(group) || std::ranges::any_of(group.tasks, runs_container)) {
    port.unsupported("to", "a process listens on the host's port itself; take this out, and have it use NOMAD_PORT_" +
                               printable(label));
  } else {
    port.diagnostics().warning(
        port.offset(),
        fmt::format("the port {} does not lead to {}: as in Nomad, nothing is mapped for a process", quote(label), to));
  }
  return {.label = label, .inner = host, .host = host, .offset = port.offset(), .to = to};
}

/// A bridge maps every port of the group, as does a network in a container's own task.
std::set<std::pair<int, std::string>> published_ports(const Group& group) {
  std::set<std::pair<int, std::string>> published;
  for (const Stanza& task : group.tasks) {
    if (is_on_host_network(task)) continue;
    for (const std::string& label : task.block("config").texts("ports")) published.emplace(-1, label);
    for (const auto& [label, number] : task.block("config").pairs("port_map")) published.emplace(-1, label);
  }
  const bool bridged = is_bridged(group);
  for (const NamedPort& port : group.ports) {
    if (port.task < 0 ? bridged : !is_on_host_network(group.tasks[port.task])) published.emplace(port.task, port.label);
  }
  return published;
}

}  // namespace

bool is_bridged(const Group& group) {
  return std::ranges::any_of(group.stanza.blocks("network"), [](const Stanza& network) {
    return network.text("mode") == "bridge" || network.text("mode").starts_with(kCniPrefix);
  });
}

bool has_published_ports(const Group& group, const Stanza& task) {
  const Stanza config = task.block("config");
  return is_bridged(group) || !config.texts("ports").empty() || config["port_map"] ||
         std::ranges::any_of(group.ports, [&](const NamedPort& port) {
           return port.task >= 0 && is_same(group.tasks[port.task], task);
         });
}

void find_ports(Group& group) {
  std::set<std::int64_t> inner;
  std::set<std::int64_t> outer;
  for (const auto& [network, task] : networks_of(group)) {
    const std::string mode = network.text("mode");
    if (!mode.empty() && mode != "host" && mode != "bridge" && !(mode.starts_with(kCniPrefix) && group.is_container()))
      network.unsupported("mode", "Berth has no networks of its own; use host or bridge");
    if (network.text("mode") == "bridge" && !group.is_container()) network.ignored("mode");
    const Stanza port_map = port_map_for(group, task);
    for (const Stanza& stanza : network.blocks("port")) {
      NamedPort port = port_in(group, stanza, port_map);
      port.task = task;
      const bool again = port.host != 0 && !outer.insert(port.host).second;
      if (again || (port.inner != 0 && !inner.insert(port.inner).second)) {
        if (again || std::ranges::count_if(group.tasks, runs_container) != 1)
          stanza.unsupported("", "another port of the group has the same number, and its tasks share one network");
        port.to = std::exchange(port.inner, 0);
      }
      if (!again) group.ports.push_back(std::move(port));
    }
  }
  std::int64_t next = kFirstMadeUpPort;
  for (NamedPort& port : group.ports) {
    while (inner.contains(next)) ++next;
    port.is_made_up = port.inner == 0 && port.to == 0;
    if (port.inner == 0) port.inner = next++;
  }
}

void add_network(Group& group) {
  for (const Stanza& network : group.stanza.blocks("network")) {
    const Stanza dns = network.block("dns");
    if (!group.is_container()) {
      for (const std::string_view key : {"hostname", "dns"}) {
        if (!is_blank(network[key])) network.unsupported(key, "a process has its node's host name and name servers");
      }
      continue;
    }
    if (const std::string mode = network.text("mode"); mode.starts_with(kCniPrefix)) {
      group.deployment["network_mode"] = text_at(network["mode"].offset(), mode.substr(kCniPrefix.size()));
      network.diagnostics().warning(
          network["mode"].offset(),
          fmt::format("{} is taken as the container engine's network of that name, which must exist", quote(mode)));
    }
    if (!network.text("hostname").empty()) group.deployment["hostname"] = network["hostname"];
    for (const auto& [from, to] :
         {std::pair{"servers", "dns"}, {"searches", "dns_search"}, {"options", "dns_options"}}) {
      if (const Datum words = words_of(dns, from)) group.deployment[to] = words;
    }
  }
}

void add_ports(Group& group) {
  const auto published = published_ports(group);
  Datum::List ports;
  for (const NamedPort& port : group.ports) {
    Datum::Map entry{{"port", text_at(port.offset, port.inner)}, {"host", text_at(port.offset, port.host)}};
    if (!is_on_host_network(group.main)) {
      const bool is_listed = published.contains({port.task, port.label});
      const bool is_published = is_listed || group.tasks.size() == 1;  // With several, another may listen on it.
      if (is_published && !is_listed) {
        group.job.diagnostics().warning(
            port.offset, fmt::format("the port {} is published, though config.ports leaves it out", quote(port.label)));
      }
      if (port.to != 0) entry["to"] = text_at(port.offset, port.to);
      if (is_published) entry["protocol"] = "both";
      if (!is_published || port.is_made_up) entry["publish"] = is_published ? "same_number" : "none";
    }
    ports.push_back(Datum(std::move(entry)).at(port.offset));
  }
  group.deployment["ports"] = std::move(ports);
}

}  // namespace berth::nomad
