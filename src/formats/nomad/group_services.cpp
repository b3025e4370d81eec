// The names under which templates find a group, and its public routes.

#include <algorithm>

#include "formats/foreign/traefik_labels.h"
#include "formats/nomad/group.h"
#include "model/limits.h"
#include "model/references.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

/// Empty where the name is known only on the node.
std::string service_name(const Group& group, const Stanza& service, int task_position) {
  const std::string job = group.env.at("NOMAD_JOB_NAME").text();
  const std::string task = (task_position < 0 ? group.main : group.tasks[task_position]).label();
  const std::string base = fmt::format("{}-{}{}", job, group.stanza.label(), task_position < 0 ? "" : '-' + task);
  const std::map<std::string, std::string> known{
      {"JOB", job}, {"TASKGROUP", group.stanza.label()}, {"TASK", task}, {"NOMAD_TASK_NAME", task}, {"BASE", base}};
  const std::string name = group.interpolate(fill_references(service.text("name"), [&](const std::string& word) {
    return known.contains(word) ? std::optional(known.at(word)) : std::nullopt;
  }));
  if (name.find("${") != std::string::npos) return "";
  return name.empty() ? base : name;
}

void add_routes(Datum::List& routes, const Group& group, const Stanza& service, const NamedPort& port) {
  std::map<std::string, std::string> labels;
  for (const std::string& written : service.texts("tags")) {
    const std::string tag = group.interpolate(written);
    if (const std::size_t sign = tag.find('='); sign != std::string::npos)
      labels[std::string(trim(tag.substr(0, sign)))] = tag.substr(sign + 1);
  }
  for (PublicRoute route : routes_in_labels(labels, service.diagnostics(), service.offset())) {
    route.port = static_cast<int>(port.inner);
    const Datum item = as_key_value(route);
    const auto is_same_place = [&](const Datum& other) {
      return other["host"] == item["host"] && other["path"] == item["path"];
    };
    if (std::ranges::none_of(routes, is_same_place)) routes.push_back(item.at(service.offset()));
  }
}

}  // namespace

std::vector<Service> services_of(const Group& group) {
  std::vector<Service> services;
  for (int task = -1; task < std::ssize(group.tasks); ++task) {
    for (Stanza& service : (task < 0 ? group.stanza : group.tasks[task]).blocks("service"))
      services.push_back({std::move(service), task});
  }
  return services;
}

std::vector<NamedPort>::iterator find_port(Group& group, const Service& service, const std::string& label) {
  const auto is_named = [&](const NamedPort& port) {
    return port.label == label || std::to_string(port.inner) == label;
  };
  const auto own = std::ranges::find_if(
      group.ports, [&](const NamedPort& port) { return port.task == service.task && is_named(port); });
  return own != group.ports.end() ? own : std::ranges::find_if(group.ports, is_named);
}

void add_services(Group& group) {
  Datum::List services;
  Datum::List routes;
  for (const Service& found : services_of(group)) {
    const Stanza& service = found.stanza;
    const std::string name = service_name(group, service, found.task);
    const auto port = find_port(group, found, service.text("port"));
    const bool usable = !name.empty() && !has_control_character(name) && port != group.ports.end() &&
                        service.text("address").empty() && services.size() < limits::kRulesOfAKind;
    if (!usable || service.text("provider") != "nomad")
      service.diagnostics().ignored(service.offset(), usable ? "registration in Consul" : "service registration");
    if (!usable) continue;
    add_routes(routes, group, service, *port);
    Datum::List tags;
    for (const std::string& tag : service.texts("tags")) tags.emplace_back(group.interpolate(tag));
    services.push_back(Datum(Datum::Map{{"name", name}, {"port", text_at(0, port->inner)}, {"tags", std::move(tags)}})
                           .at(service.offset()));
  }
  group.deployment["services"] = std::move(services);
  group.deployment["routes"] = std::move(routes);
}

}  // namespace berth::nomad
