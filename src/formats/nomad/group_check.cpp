// A pod has one health check: the first of the group's services that Berth can run.

#include <algorithm>

#include "formats/nomad/group.h"
#include "model/quantity.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

/// The position of each of a group's ports, by its label and by its number.
using PortIndex = std::map<std::string, std::ptrdiff_t>;

PortIndex index_of(const std::vector<NamedPort>& ports) {
  PortIndex index;
  for (std::ptrdiff_t i = 0; i < std::ssize(ports); ++i)
    index.insert({{ports[i].label, i}, {std::to_string(ports[i].inner), i}});
  return index;
}

/// Empty where Berth cannot run the check.
Datum::Map probe_for(Group& group, const PortIndex& ports, const Stanza& service, const Stanza& check) {
  const std::string type = lower(check.text("type"));
  if (type == "script" && !check.text("command").empty()) {
    Datum::List command{check.text("command")};
    for (const std::string& word : check.texts("args")) command.emplace_back(word);
    return {{"command", std::move(command)}};
  }
  std::string path = group.interpolate(check.text("path"));
  if (!path.starts_with('/')) path.insert(0, "/");
  const std::string method = lower(check.text("method"));
  const bool plain_get = lower(check.text("protocol")) != "https" && (method.empty() || method == "get") &&
                         path.find("${") == std::string::npos &&
                         std::ranges::all_of(path, [](char c) { return c > ' ' && c < 0x7f; });
  if (type != "tcp" && (type != "http" || !plain_get)) {
    check.unsupported(
        "",
        "Berth runs tcp and script checks, and http ones with a plain GET of a fixed path; change it to one of those");
    return {};
  }
  const std::string port = check.text("port").empty() ? service.text("port") : check.text("port");
  if (!ports.contains(port)) {
    check.unsupported("", fmt::format("Berth checks a port of the group's network, and {} is not one", quote(port)));
    return {};
  }
  // Berth checks the first port.
  const auto checked = group.ports.begin() + ports.at(port);
  std::rotate(group.ports.begin(), checked, checked + 1);
  return type == "tcp" ? Datum::Map{{"tcp", Datum::boolean(true)}} : Datum::Map{{"path", path}};
}

void add_timing(Datum::Map& probe, const Group& group, const Stanza& service, const Stanza& check) {
  for (const char* key : {"interval", "timeout"}) {
    if (const auto span = check.duration(key); span > 0s) probe[key] = text_at(check[key].offset(), spell(*span));
  }
  const Stanza restart = check.block("check_restart").inheriting(service.block("check_restart"));
  if (const auto limit = restart.whole("limit"); limit > 0) probe["retries"] = text_at(restart.offset(), *limit);
  const Stanza update = group.stanza.block("update").inheriting(group.job.block("update"));
  const auto patience = std::max(restart.duration("grace"), update.duration("healthy_deadline"));
  if (patience > 0s) probe["start_period"] = spell(*patience);
}

}  // namespace

void add_check(Group& group) {
  const PortIndex ports = index_of(group.ports);
  for (const Stanza* level : std::initializer_list<const Stanza*>{&group.stanza, &group.main}) {
    for (const Stanza& service : level->blocks("service")) {
      for (const Stanza& check : service.blocks("check")) {
        if (group.deployment.contains("healthcheck")) {
          check.ignored("");
        } else if (Datum::Map probe = probe_for(group, ports, service, check); !probe.empty()) {
          add_timing(probe, group, service, check);
          group.deployment["healthcheck"] = Datum(std::move(probe)).at(check.offset());
        }
      }
    }
  }
}

}  // namespace berth::nomad
