#include <fmt/format.h>

#include "cli/client/client.h"
#include "cli/client/waiting.h"
#include "cli/reports/listings.h"
#include "cli/terminal/present.h"
#include "cli/terminal/terminal.h"
#include "formats/document/reader.h"
#include "formats/spec/write.h"
#include "model/config.h"
#include "model/text.h"

namespace berth::cli {
namespace {

Result<int> status_command(const Arguments& arguments) {
  return present(arguments, Client(arguments).get({"status"}), [](const Json& status) {
    Grid grid;
    grid.add({"Server:", fmt::format("Berth {}, {} mode, cluster {}", text(status.at("version")),
                                     text(status.at("mode")), text(status.at("cluster")))});
    if (status.at("store") == "etcd") {
      grid.add({"Leader:", text(status.at("leader"))});
      grid.add({"Servers:", join(status.at("servers").get<std::vector<std::string>>(), ", ")});
    }
    grid.add({"Strategy:", fmt::format("{} ({})", text(status.at("strategy")), text(status.at("instruction_set")))});
    grid.add({"Nodes:", tally(status.at("nodes"))});
    grid.add({"Deployments:", text(status.at("deployments"))});
    grid.add({"Pods:", tally(status.at("pods"))});
    grid.print();
  });
}

bool is_about(const Json& event, const std::string& name) {
  if (name.empty() || event.value("node", "") == name || event.value("pod", "") == name) return true;
  return event.contains("deployment") && (event.at("deployment") == name || qualified(event, "deployment") == name);
}

Result<int> events_command(const Arguments& arguments) {
  const auto is_wanted = [&](const Json& event) { return is_about(event, arguments.get("NAME")); };
  Client::Query query;
  if (arguments.has("--tail")) query["tail"] = arguments.get("--tail");
  if (!arguments.has("--follow")) {
    query["follow"] = "false";
    const auto wanted = Client(arguments).get({"events"}, query).map([&](const Json& all) {
      Json some = Json::array();
      std::ranges::copy_if(all, std::back_inserter(some), is_wanted);
      return some;
    });
    return present(arguments, wanted, [](const Json& events) { std::ranges::for_each(events, show_event); });
  }
  std::string unread;
  const auto followed = Client(arguments).follow({"events"}, query, [&](std::string_view data) {
    unread += data;
    const std::size_t whole = unread.rfind('\n') + 1;
    for (const std::string& line : split(std::string_view(unread).substr(0, whole), '\n')) {
      if (!line.starts_with("data: ")) continue;
      const Json event = parse_or_discard(line.substr(6));
      if (!is_wanted(event)) continue;
      if (arguments.json()) {
        fmt::print("{}\n", line.substr(6));
      } else {
        show_event(event);
      }
    }
    unread.erase(0, whole);
  });
  return followed.and_then(
      []() -> Result<int> { return fail(ErrorCode::Unavailable, "the server closed the stream of events"); });
}

void show_scheduler(const Json& scheduler) {
  say("Scheduler configuration:");
  say("  Strategy: {}", text(scheduler.at("strategy")));
  say("  Weights:");
  for (const auto& weight : scheduler.at("weights").items()) {
    const double value = weight.value();
    if (value == 0 && (weight.key() == "disk" || weight.key() == "network")) continue;
    const std::string two_places = fmt::format("{:.2f}", value);
    say("    {}: {}", weight.key(), to_number(two_places) == value ? two_places : fmt::to_string(value));
  }
}

Result<int> get_command(const Arguments& arguments) {
  auto config = Client(arguments).get({"cluster", "config"});
  if (config && arguments.has("KEY")) {
    config = setting_key(arguments.get("KEY")).map([&](const std::string& key) {
      return config->at(Json::json_pointer('/' + join(split(key, '.'), "/")));
    });
  }
  return present(arguments, config, [](const Json& value) {
    value.is_object() ? fmt::print("{}", to_yaml(value)) : print_line(text(value));
  });
}

Result<int> set_command(const Arguments& arguments) {
  const auto key = setting_key(arguments.get("KEY"));
  if (!key) return propagate(key);
  Config scratch;
  if (const auto sound = set_value(scratch, *key, arguments.get("VALUE")); !sound)
    return invalid("{}: {}", *key, sound.error().message);
  return present(arguments, Client(arguments).post({"cluster", "config"}, {{*key, arguments.get("VALUE")}}),
                 [&](const Json& /*config*/) { say("{} is now {}", *key, settings_of(scratch).at(*key)); });
}

void show_rebalancing(const Json& plan) {
  const Json& moves = plan.at("moves");
  if (moves.empty()) say("Nothing to move.");
  if (!moves.empty()) {
    say("{} {}:", plan.at("dry_run") == true ? "Would move" : "Moving", counted(std::ssize(moves), "pod"));
    Grid grid({"POD", "FROM", "TO", "WHY"}, "  ");
    for (const Json& move : moves)
      grid.add({text(move.at("pod")), text(move.at("from")), text(move.at("to")), text(move.at("reason"))});
    grid.print();
    say("Utilisation:");
    Grid loads({"NODE", ">BEFORE", ">AFTER"}, "  ");
    for (const Json& node : plan.at("nodes")) {
      if (plan.at("nodes").size() <= 20 || node.at("before") != node.at("after"))
        loads.add({text(node.at("name")), percent(node.at("before")), percent(node.at("after"))});
    }
    loads.print();
  }
  for (const Json& note : plan.at("notes")) print_line(text(note));
}

Result<int> rebalance_command(const Arguments& arguments) {
  const Json body{{"source", arguments.get("--source")}, {"dry_run", arguments.has("--dry-run")}};
  const auto plan = check_timeout(arguments).and_then([&] {
    return Client(arguments).post({"cluster", "rebalance"}, body);
  });
  auto status = present(arguments, plan, show_rebalancing);
  if (!plan || !arguments.has("--wait") || arguments.has("--dry-run")) return status;
  return wait_for_moves(arguments, plan->at("moves")).map([] { return kDone; });
}

Result<int> export_command(const Arguments& arguments) {
  // JSON is YAML too, and a large cluster would be past the limit on the size of a YAML file.
  constexpr std::size_t kMostItemsAsYaml = 20'000;
  return present(arguments, Client(arguments).get({"cluster", "export"}), [](const Json& scenario) {
    const std::size_t items =
        scenario.at("nodes").size() + scenario.at("deployments").size() + scenario.at("pods").size();
    fmt::print("{}", items <= kMostItemsAsYaml ? to_yaml(scenario) : dump(scenario) + '\n');
  });
}

Result<int> scheduler_status_command(const Arguments& arguments) {
  return present(arguments, Client(arguments).get({"scheduler", "status"}), [](const Json& status) {
    say("Scheduler Status: {}", text(status.at("status")));
    say("Pending Requests: {}", text(status.at("pending_requests")));
    say("Average Placement Time: {}", microseconds(status.at("average_placement_us")));
    say("Placements (24h): {}", text(status.at("placements_24h")));
    say("Failed Placements: {}", text(status.at("failed_placements")));
    say("");
    say("Node Distribution:");
    for (const Json& node : status.at("nodes"))
      say("  {}: {} instances ({} load)", text(node.at("name")), text(node.at("instances")), percent(node.at("load")));
  });
}

Result<int> history_command(const Arguments& arguments) {
  int limit = 20;
  const auto read = arguments.read(
      "--limit", limit, [](const std::string& text) { return parse_whole(text, 1, std::numeric_limits<int>::max()); });
  if (!read) return propagate(read);
  const bool whole = arguments.json() && !arguments.has("--limit");
  const Client::Query query = whole ? Client::Query{} : Client::Query{{"limit", std::to_string(limit)}};
  return present(arguments, Client(arguments).get({"scheduler", "history"}, query), [](const Json& history) {
    if (history.empty()) return say("No decisions yet.");
    Grid grid({"TIME (UTC)", "POD", "NODE", ">SCORE", "CAUSE", ">DURATION", "REASON"});
    for (const Json& decision : history) {
      const Json& score = decision.at("score");
      grid.add({clock_time(decision.at("time")), text(decision.at("pod")), text(decision.at("node")),
                score.is_null() ? "-" : fmt::format("{:.5f}", score.get<double>()), text(decision.at("cause")),
                microseconds(decision.at("duration_us")), text(decision.at("reason"))});
    }
    grid.print();
  });
}

}  // namespace

void add_cluster_commands(Commands& commands) {
  commands.push_back({"status", "Sum up the cluster", {}, status_command});
  commands.push_back({"events",
                      "List what has happened, and why",
                      {argument("NAME", "Only those about this deployment, pod or node", Parameter::Use::Optional),
                       flag("-f,--follow", "Keep printing new events"),
                       {"--tail", "N", "Only among the last N"}},
                      events_command});
  commands.push_back({"cluster", "Configure, rebalance, export or back up the cluster"});
  commands.push_back({"cluster config", "Read or change the configuration"});
  commands.push_back({"cluster config get-scheduler", "Show the strategy and its weights", {}, [](const Arguments& a) {
                        return present(a, Client(a).get({"cluster", "scheduler"}), show_scheduler);
                      }});
  commands.push_back({"cluster config get",
                      "Show the configuration",
                      {argument("KEY", "Only this value", Parameter::Use::Optional)},
                      get_command});
  commands.push_back({"cluster config set",
                      "Set a value, as in `scheduler binpack` or `scheduler.weights.cpu -0.3`",
                      {argument("KEY", "Its key"), argument("VALUE", "Its value")},
                      set_command});
  commands.push_back({"cluster rebalance",
                      "Move pods to repair rules and even the load",
                      {{"--source", "NODE", "Only bring this node down to the mean"},
                       flag("--dry-run", "Show the moves, and change nothing"),
                       flag("--wait", "Wait until the pods have moved"),
                       timeout_option()},
                      rebalance_command});
  commands.push_back({"cluster export", "Print the cluster as a scenario for `berth simulate`", {}, export_command});
  commands.push_back({"scheduler", "Watch the scheduler"});
  commands.push_back({"scheduler status", "Show its totals, and the pods on each node", {}, scheduler_status_command});
  commands.push_back({"scheduler history",
                      "List its decisions, newest first",
                      {{"--limit", "N", "How many (default 20; all under --json)"}},
                      history_command});
}

}  // namespace berth::cli
