// A pod has one health check: the first of the group's services that Berth can run.

#include <algorithm>

#include "formats/nomad/group.h"
#include "model/quantity.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

/// Puts the port first, as that is the one that Berth checks.
bool aim_at(Group& group, const std::string& wanted) {
  const auto port = std::ranges::find_if(
      group.ports, [&](const NamedPort& own) { return own.label == wanted || std::to_string(own.inner) == wanted; });
  if (port != group.ports.end()) std::rotate(group.ports.begin(), port, port + 1);
  return port != group.ports.end();
}

/// Empty where Berth cannot run the check.
Datum::Map probe_for(Group& group, const Stanza& service, const Stanza& check) {
  const std::string type = lower(check.text("type"));
  if (type == "script" && !check.text("command").empty()) {
    Datum::List command{check.text("command")};
    for (const std::string& word : check.texts("args")) command.emplace_back(word);
    return {{"command", std::move(command)}};
  }
  std::string path = group.settled(check.text("path"));
  if (!path.starts_with('/')) path.insert(0, "/");
  const std::string method = lower(check.text("method"));
  const bool plain_get = lower(check.text("protocol")) != "https" && (method.empty() || method == "get") &&
                         path.find("${") == std::string::npos &&
                         std::ranges::all_of(path, [](char c) { return c > ' ' && c < 0x7f; });
  if (type != "tcp" && (type != "http" || !plain_get)) {
    check.vital(
        "",
        "Berth runs tcp and script checks, and http ones with a plain GET of a fixed path; change it to one of those");
    return {};
  }
  const std::string port = check.text("port").empty() ? service.text("port") : check.text("port");
  if (!aim_at(group, port)) {
    check.vital("", fmt::format("Berth checks a port of the group's network, and {} is not one", quote(port)));
    return {};
  }
  return type == "tcp" ? Datum::Map{{"tcp", Datum::of(true)}} : Datum::Map{{"path", path}};
}

void add_timing(Datum::Map& probe, const Group& group, const Stanza& service, const Stanza& check) {
  for (const char* key : {"interval", "timeout"}) {
    if (const auto span = check.duration(key); span > 0s) probe[key] = written(check[key].offset(), spell(*span));
  }
  const Stanza restart = check.block("check_restart").over(service.block("check_restart"));
  if (const auto limit = restart.whole("limit"); limit > 0) probe["retries"] = written(restart.offset(), *limit);
  const Stanza update = group.stanza.block("update").over(group.job.block("update"));
  const auto patience = std::max(restart.duration("grace"), update.duration("healthy_deadline"));
  if (patience > 0s) probe["start_period"] = spell(*patience);
}

}  // namespace

void add_check(Group& group) {
  for (const Stanza* level : std::initializer_list<const Stanza*>{&group.stanza, &group.main}) {
    for (const Stanza& service : level->blocks("service")) {
      service.notes().idle(service.offset(), "service registration");
      for (const Stanza& check : service.blocks("check")) {
        if (group.deployment.contains("healthcheck")) {
          check.idle("");
        } else if (Datum::Map probe = probe_for(group, service, check); !probe.empty()) {
          add_timing(probe, group, service, check);
          group.deployment["healthcheck"] = Datum(std::move(probe)).at(check.offset());
        }
      }
    }
  }
}

}  // namespace berth::nomad
