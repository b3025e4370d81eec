// The checks of a group's services. A script is run by its own task, and the others by the main one.

#include <algorithm>

#include "formats/keys/check_keys.h"
#include "formats/nomad/group.h"
#include "model/quantity.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

Datum::Map script_for(const Stanza& check) {
  Datum::List command{check.text("command")};
  for (const std::string& word : check.texts("args")) command.emplace_back(word);
  return {{"command", std::move(command)}};
}

/// Empty where Berth cannot make the request.
Datum::Map request_for(const Group& group, const Stanza& check) {
  std::string path = group.interpolate(check.text("path"));
  if (!path.starts_with('/')) path.insert(0, "/");
  if (path.find("${") != std::string::npos || !keys::parse_url_path(path)) return {};
  Datum::Map request{{"path", path}};
  if (lower(check.text("protocol")) == "https") request["https"] = Datum::boolean(true);
  if (!check.text("method").empty()) request["method"] = check["method"];
  Datum::Map headers;
  for (const Stanza& block : check.blocks("header")) {
    for (const auto& [name, values] : block.body().members())
      headers[name] = text_at(block.offset(), group.interpolate(join(block.texts(name), ", ")));
  }
  if (!headers.empty()) request["headers"] = std::move(headers);
  return request;
}

/// Empty where Berth cannot run the check.
Datum::Map probe_for(Group& group, const Service& service, const Stanza& check, bool is_first) {
  const std::string type = lower(check.text("type"));
  if (type == "script" && !check.text("command").empty()) return script_for(check);
  Datum::Map probe = type == "http" ? request_for(group, check) : Datum::Map{};
  if (type == "tcp") probe["tcp"] = Datum::boolean(true);
  if (probe.empty()) {
    check.unsupported("", "Berth runs tcp and script checks, and http ones of a fixed path; change it to one of those");
    return {};
  }
  const std::string label = check.text("port").empty() ? service.stanza.text("port") : check.text("port");
  const auto port = find_port(group, service, label);
  if (port == group.ports.end()) {
    check.unsupported("", fmt::format("Berth checks a port of the group's network, and {} is not one", quote(label)));
    return {};
  }
  // The first port is the one that is checked unless another is named, and the one that is listed as its address.
  if (is_first) std::rotate(group.ports.begin(), port, port + 1);
  if (!is_first) probe["port"] = text_at(check.offset(), port->inner);
  return probe;
}

/// Whether the task that the group's steps work on is the one to run the check.
bool is_its_check(const Group& group, const Service& service, const Stanza& check) {
  std::string task = check.text("task").empty() ? service.stanza.text("task") : check.text("task");
  if (task.empty() && service.task >= 0) task = group.tasks[service.task].label();
  const auto named = std::ranges::find(group.tasks, task, &Stanza::label);
  if (lower(check.text("type")) != "script" || named == group.tasks.end()) return group.is_main_task();
  return is_same(*named, group.main);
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
  Datum::List checks;
  for (const Service& service : services_of(group)) {
    for (const Stanza& check : service.stanza.blocks("check")) {
      if (!is_its_check(group, service, check)) continue;
      const bool is_short_lived =
          !is_long_lived(group.main) || (service.task >= 0 && !is_long_lived(group.tasks[service.task]));
      if (is_short_lived || checks.size() == keys::kMostChecks) {
        check.ignored("");
      } else if (Datum::Map probe = probe_for(group, service, check, checks.empty()); !probe.empty()) {
        add_timing(probe, group, service.stanza, check);
        checks.push_back(Datum(std::move(probe)).at(check.offset()));
      }
    }
  }
  if (!checks.empty()) group.deployment["healthcheck"] = std::move(checks);
}

}  // namespace berth::nomad
