#include <fmt/format.h>

#include "cli/client/client.h"
#include "cli/client/waiting.h"
#include "cli/commands/commands.h"
#include "cli/reports/listings.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "formats/spec/write.h"
#include "model/quantity.h"
#include "model/text.h"
#include "os/whole_file.h"

namespace berth::cli {
namespace {

/// The server's counts take in a master's own node, which is told apart here since it is no room for pods.
std::string tally_of_nodes(const Client& client, const Json& status) {
  Json counts = status.at("nodes");
  const auto master = client.get({"nodes", "master"});
  if (!master || !is_closed_master(*master)) return tally(counts);
  Json& count = counts[text(master->at("status"))];
  count = std::max(0, count.get<int>() - 1);
  return tally(counts) + ", besides the master, which takes no pods";
}

Result<int> status_command(const Arguments& arguments) {
  const Client client(arguments);
  return print_result(arguments, client.get({"status"}), [&](const Json& status) {
    Grid grid;
    grid.add({"Server:", fmt::format("Berth {}, {} mode, cluster {}", text(status.at("version")),
                                     text(status.at("mode")), text(status.at("cluster")))});
    if (status.at("store") == "etcd") {
      grid.add({"Leader:", text(status.at("leader"))});
      grid.add({"Servers:", join(status.at("servers").get<std::vector<std::string>>(), ", ")});
    }
    grid.add({"Strategy:", fmt::format("{} ({})", text(status.at("strategy")), text(status.at("instruction_set")))});
    grid.add({"Nodes:", tally_of_nodes(client, status)});
    grid.add({"Deployments:", text(status.at("deployments"))});
    grid.add({"Pods:", tally(status.at("pods"))});
    if (const std::string advice = status.value("advice", ""); !advice.empty()) grid.add({"Advice:", advice});
    grid.print();
  });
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
  auto status = print_result(arguments, plan, show_rebalancing);
  if (!plan || !arguments.has("--wait") || arguments.has("--dry-run")) return status;
  return wait_for_moves(arguments, plan->at("moves")).map([] { return kDone; });
}

Result<int> export_command(const Arguments& arguments) {
  // JSON is YAML too, and a large cluster would be past the limit on the size of a YAML file.
  constexpr std::size_t kMostItemsAsYaml = 20'000;
  return print_result(arguments, Client(arguments).get({"cluster", "export"}), [](const Json& scenario) {
    const std::size_t items =
        scenario.at("nodes").size() + scenario.at("deployments").size() + scenario.at("pods").size();
    fmt::print("{}", items <= kMostItemsAsYaml ? to_yaml(scenario) : printable_json(dump(scenario)) + '\n');
  });
}

Result<int> backup_command(const Arguments& arguments) {
  const std::string file = arguments.get("FILE");
  std::string backup;
  const auto fetched =
      Client(arguments).follow({"cluster", "backup"}, {}, [&](std::string_view data) { backup += data; });
  if (!fetched) return propagate(fetched);
  if (file == "-") {
    fmt::print("{}", backup);
    return kDone;
  }
  if (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file))
    return invalid("{}: is not a regular file; give a file's name, or - for standard output", printable(file));
  const auto written = replace_file(file, backup).map([&] { return Json{{"file", file}, {"bytes", backup.size()}}; });
  return print_result(arguments, written, [&](const Json& /*written*/) {
    say("Wrote {} ({}). It holds the cluster's tokens and keys, and no volume's data.", file,
        describe(Bytes{std::ssize(backup)}));
  });
}

}  // namespace

void add_cluster_commands(Commands& commands) {
  commands.push_back({"status", "Sum up the cluster", {}, status_command});
  commands.push_back({"cluster", "Configure, rebalance, export or back up the cluster"});
  add_config_commands(commands);
  commands.push_back({"cluster rebalance",
                      "Move pods to repair rules and even the load",
                      {{"--source", "NODE", "Only bring this node down to the mean"},
                       flag("--dry-run", "Show the moves, and change nothing"),
                       flag("--wait", "Wait until the pods have moved"),
                       timeout_option()},
                      rebalance_command});
  commands.push_back({"cluster export", "Print the cluster as a scenario for `berth simulate`", {}, export_command});
  commands.push_back({"cluster backup",
                      "Save the cluster, with its tokens and keys, for `berth server --restore`",
                      {argument("FILE", "Where to; - is standard output")},
                      backup_command});
}

}  // namespace berth::cli
