#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "formats/keys/parse_names.h"
#include "model/config.h"
#include "model/text.h"

namespace berth::cli {
namespace {

std::string amounts_text(const Json& amounts) {
  std::vector<std::string> parts;
  for (const auto& amount : amounts.items()) {
    const std::string value =
        amount.key() == "memory" ? describe(Bytes{amount.value()}) : fmt::to_string(amount.value().get<double>());
    parts.push_back(amount.key() + ' ' + value);
  }
  return parts.empty() ? "-" : join(parts, ", ");
}

void show_projects(const Json& list) {
  if (list.empty())
    return say("No projects. Each deployment names its own, and `berth project set` gives one a share.");
  Grid grid({"PROJECT", ">WEIGHT", ">SHARE", ">FAIR SHARE", "RESERVED", "GUARANTEE", "QUOTA"});
  for (const Json& project : list) {
    grid.add({text(project.at("name")), fmt::to_string(project.at("weight").get<double>()),
              percent(project.at("share")), percent(project.at("fair_share")), amounts_text(project.at("reserved")),
              amounts_text(project.at("guarantee")), amounts_text(project.at("quota"))});
  }
  grid.print();
  for (const Json& project : list) {
    if (const Json allow = project.value("allow", Json()); !allow.is_null()) {
      say("{} is allowed: {}", text(project.at("name")),
          allow.empty() ? "nothing beyond its own containers" : join(allow.get<std::vector<std::string>>(), ", "));
    }
    if (const Json most = project.value("max_priority", Json()); !most.is_null())
      say("{} may have priority {} at most", text(project.at("name")), text(most));
  }
}

Result<int> project_list_command(const Arguments& arguments) {
  return print_result(arguments, Client(arguments).get({"projects"}), show_projects);
}

/// By kProjectKeys and kPermissionKeys.
Result<Settings> chosen_policy(const Arguments& arguments) {
  Settings policy;
  if (arguments.has("--weight")) policy["weight"] = arguments.get("--weight");
  if (arguments.has("--allow")) policy["allow"] = join(arguments.all("--allow"), ",");
  if (arguments.has("--max-priority")) policy["max_priority"] = arguments.get("--max-priority");
  for (const std::string part : {"quota", "guarantee"}) {
    for (const std::string& item : split(join(arguments.all("--" + part), ","), ',')) {
      const std::size_t sign = item.find('=');
      if (sign == std::string::npos || std::ranges::count(kSharedResources, item.substr(0, sign)) == 0)
        return invalid("--{}: write it like gpu=8,cpu=64,memory=512g, not {}", part, quote(item));
      policy[part + '.' + item.substr(0, sign)] = item.substr(sign + 1);
    }
  }
  return policy.empty() ? Settings{{"weight", "1"}} : policy;
}

Result<int> change_project(const Arguments& arguments, const Settings& policy) {
  const Result<std::string> name = parse_dns_name(arguments.get("PROJECT"));
  if (!name) return propagate(name);
  Json body;
  for (const auto& [key, value] : policy) {
    const std::string setting = fmt::format("projects.{}.{}", *name, key);
    Config scratch;
    if (const auto sound = set_value(scratch, setting, value); !sound)
      return invalid("{}: {}", key, sound.error().message);
    body[setting] = value;
  }
  return Client(arguments).post({"cluster", "config"}, body).and_then([&](const Json& /*config*/) {
    return project_list_command(arguments);
  });
}

Result<int> project_reset_command(const Arguments& arguments) {
  Settings policy;
  for (const std::string_view key : kProjectKeys) policy[std::string(key)] = kNotSet;
  for (const std::string_view key : kPermissionKeys) policy[std::string(key)] = kNotSet;
  return change_project(arguments, policy);
}

Result<int> queue_command(const Arguments& arguments) {
  const Client client(arguments);
  return print_result(arguments, client.get({"queue"}), [&](const Json& queue) {
    if (queue.empty()) return say("Nothing waits.");
    Grid grid({">#", "DEPLOYMENT", ">PRIORITY", ">PENDING", ">WAITED", "WHY"});
    for (const Json& entry : queue) {
      const std::string kept = join(entry.at("kept_on").get<std::vector<std::string>>(), ", ");
      grid.add({text(entry.at("position")), qualified(entry, "name"), text(entry.at("priority")),
                text(entry.at("pending")), spell(std::chrono::seconds(entry.at("waiting_seconds").get<std::int64_t>())),
                (kept.empty() ? "" : fmt::format("room is kept for it on {}; ", kept)) + text(entry.at("reason"))});
    }
    grid.print();
    if (const Json projects = client.get({"projects"}).value_or(Json::array()); projects.size() > 1) {
      say("");
      show_projects(projects);
    }
  });
}

}  // namespace

void add_queue_commands(Commands& commands) {
  const Parameter project = argument("PROJECT", "Its name");
  commands.push_back({"queue", "List the deployments that wait, in order, and why", {}, queue_command});
  commands.push_back({"project", "Share the cluster among projects"});
  commands.push_back(
      {"project list", "List the projects, with what each has against its share", {}, project_list_command});
  commands.push_back(
      {"project set",
       "Set a project's share and what it may run; none takes a value away",
       {project,
        {"--weight", "N", "Its claim against other projects (default 1)"},
        {"--quota", "RESOURCE=N,...", "The most cpu, memory and gpu that it may reserve", Parameter::Use::Repeated},
        {"--guarantee", "RESOURCE=N,...", "What it may take back from other projects", Parameter::Use::Repeated},
        {"--allow", "WORD,...",
         fmt::format("All that it may use: nothing, or some of {}", fmt::join(kNames<Privilege>, ", ")),
         Parameter::Use::Repeated},
        {"--max-priority", "N", "The highest priority that it may have"}},
       [](const Arguments& a) {
         return chosen_policy(a).and_then([&](const Settings& policy) { return change_project(a, policy); });
       }});
  commands.push_back({"project reset", "Take away all of a project's settings", {project}, project_reset_command});
}

}  // namespace berth::cli
