// The names under which templates find a group.

#include <algorithm>

#include "formats/nomad/group.h"
#include "model/limits.h"
#include "model/references.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

/// Empty where the name is known only on the node.
std::string service_name(const Group& group, const Stanza& service, bool of_task) {
  const std::string job = group.env.at("NOMAD_JOB_NAME").text();
  const std::string base = fmt::format("{}-{}{}", job, group.stanza.label(), of_task ? '-' + group.main.label() : "");
  const std::map<std::string, std::string> known{
      {"JOB", job}, {"TASKGROUP", group.stanza.label()}, {"TASK", group.main.label()}, {"BASE", base}};
  const std::string name = group.interpolate(fill_references(service.text("name"), [&](const std::string& word) {
    return known.contains(word) ? std::optional(known.at(word)) : std::nullopt;
  }));
  if (name.find("${") != std::string::npos) return "";
  return name.empty() ? base : name;
}

}  // namespace

void add_services(Group& group) {
  Datum::List services;
  for (const Stanza* level : std::initializer_list<const Stanza*>{&group.stanza, &group.main}) {
    for (const Stanza& service : level->blocks("service")) {
      const std::string name = service_name(group, service, level == &group.main);
      const std::string label = service.text("port");
      const auto port = std::ranges::find_if(
          group.ports, [&](const NamedPort& one) { return one.label == label || std::to_string(one.inner) == label; });
      const bool usable = !name.empty() && !has_control_character(name) && port != group.ports.end() &&
                          service.text("address").empty() && services.size() < limits::kRulesOfAKind;
      if (!usable || service.text("provider") != "nomad")
        service.diagnostics().ignored(service.offset(), usable ? "registration in Consul" : "service registration");
      if (!usable) continue;
      Datum::List tags;
      for (const std::string& tag : service.texts("tags")) tags.emplace_back(group.interpolate(tag));
      services.push_back(Datum(Datum::Map{{"name", name}, {"port", text_at(0, port->inner)}, {"tags", std::move(tags)}})
                             .at(service.offset()));
    }
  }
  group.deployment["services"] = std::move(services);
}

}  // namespace berth::nomad
