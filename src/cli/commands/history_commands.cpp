// The commands that tell what is deployed, and who changed what.

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "formats/document/reader.h"
#include "formats/output/write_yaml.h"
#include "model/text.h"

namespace berth::cli {
namespace {

Result<int> show_command(const Arguments& arguments) {
  Json specs = Json::array();
  for (const std::string& name : arguments.all("DEPLOYMENT")) {
    const Result<Json> deployment = Client(arguments).get(deployment_path(name));
    if (!deployment) return propagate(deployment);
    if (deployment->at("recovered") == true)
      return fail(ErrorCode::Conflict, "{}: {}", name, text(deployment->at("blocked")));
    specs.push_back(deployment->at("spec"));
  }
  return print_result(arguments, specs.size() == 1 ? specs.front() : specs, [&](const Json& /*shown*/) {
    for (const Json& spec : specs) fmt::print("{}{}", &spec == &specs.front() ? "" : "---\n", to_yaml(spec));
  });
}

Result<int> versions_command(const Arguments& arguments) {
  const auto versions = Client(arguments).get(deployment_path(arguments.get("DEPLOYMENT"), "history"));
  return print_result(arguments, versions, [](const Json& list) {
    Grid grid({">VERSION", "", "TIME (UTC)", "BY", "CHANGES"});
    for (const Json& version : list) {
      std::vector<std::string> changes;
      for (const Json& change : version.at("changes")) changes.push_back(change_text(change));
      if (changes.empty()) changes.emplace_back(&version == &list.back() ? "-" : "restarted");
      grid.add({text(version.at("version")), version.at("current") == true ? "current" : "",
                version.at("time").is_null() ? "-" : clock_time(version.at("time")), text(version.at("by")),
                changes.front()});
      for (std::size_t i = 1; i < changes.size(); ++i) grid.add({"", "", "", "", changes[i]});
    }
    grid.print();
  });
}

Result<int> audit_command(const Arguments& arguments) {
  int tail = 100;
  const auto whole = [](const std::string& text) { return parse_whole(text, 1, std::numeric_limits<int>::max()); };
  if (const auto read = arguments.read("--tail", tail, whole); !read) return propagate(read);
  Client::Query query{{"limit", std::to_string(tail)}};
  for (const std::string key : {"since", "by", "project", "outcome"}) {
    if (arguments.has("--" + key)) query[key] = arguments.get("--" + key);
  }
  return print_result(arguments, Client(arguments).get({"audit"}, query), [&](const Json& list) {
    if (list.empty()) return say("Nothing is recorded.");
    Grid grid({"TIME (UTC)", "TOKEN", "FROM", "OUTCOME", "REQUEST", "WHAT"});
    for (auto entry = list.rbegin(); entry != list.rend(); ++entry) {
      std::string action = text(entry->at("action"));
      if (const std::size_t prefix = action.find(" /api/v1/"); prefix != std::string::npos) action.erase(prefix + 1, 8);
      grid.add({clock_time(entry->at("time")), text(entry->at("token")), text(entry->at("address")),
                text(entry->at("outcome")), action, text(entry->at("reason"))});
    }
    grid.print();
    if (std::ssize(list) == tail && !arguments.has("--tail")) say("These are the last {}; --tail shows more.", tail);
  });
}

}  // namespace

void add_history_commands(Commands& commands) {
  commands.push_back({"show",
                      "Print a deployment's spec, which deploys unchanged",
                      {argument("DEPLOYMENT", "Their names, or project/name", Parameter::Use::OneOrMore)},
                      show_command});
  commands.push_back({"history",
                      "List a deployment's versions, with who made each and what changed",
                      {argument("DEPLOYMENT", "Its name, or project/name")},
                      versions_command});
  commands.push_back({"audit",
                      "List who changed what, and who was refused",
                      {{"--since", "DURATION", "Only so far back, such as 24h"},
                       {"--by", "NAME", "Only this token's requests"},
                       {"--project", "NAME", "Only those about this project"},
                       {"--outcome", "WORD", "Only those that were done, refused or failed"},
                       {"--tail", "N", "The last N (default 100)"}},
                      audit_command});
}

}  // namespace berth::cli
