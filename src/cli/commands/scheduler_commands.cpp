#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "formats/document/reader.h"
#include "model/text.h"

namespace berth::cli {
namespace {

Result<int> scheduler_status_command(const Arguments& arguments) {
  return print_result(arguments, Client(arguments).get({"scheduler", "status"}), [](const Json& status) {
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
  return print_result(arguments, Client(arguments).get({"scheduler", "history"}, query), [](const Json& history) {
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

void add_scheduler_commands(Commands& commands) {
  commands.push_back({"scheduler", "Watch the scheduler"});
  commands.push_back({"scheduler status", "Show its totals, and the pods on each node", {}, scheduler_status_command});
  commands.push_back({"scheduler history",
                      "List its decisions, newest first",
                      {{"--limit", "N", "How many (default 20; all under --json)"}},
                      history_command});
}

}  // namespace berth::cli
