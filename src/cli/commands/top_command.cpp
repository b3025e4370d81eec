// `berth top`: the cluster on one screen, kept current.

#include <algorithm>

#include "cli/client/client.h"
#include "cli/commands/commands.h"
#include "cli/reports/listings.h"
#include "cli/reports/pod_use.h"
#include "cli/terminal/full_screen.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "model/quantity.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr int kEventsShown = 5;
constexpr int kPodsFetched = 100;
/// The lines of a screen that show no node, deployment or event, if it shows no pods.
constexpr std::size_t kOtherLines = 9;
/// The header above the pods, and the two lines below them.
constexpr std::size_t kLinesAroundPods = 3;

Result<Json> overview(const Client& client) {
  Json all;
  for (const std::string part : {"status", "nodes", "deployments", "events"}) {
    const Client::Query recent{{"follow", "false"}, {"tail", std::to_string(kEventsShown)}};
    auto answer = client.get({part}, part == "events" ? recent : Client::Query{});
    if (!answer) return answer;
    all[part] = std::move(*answer);
  }
  auto pods = client.get({"pods"}, {{"sort", "cpu"}, {"limit", std::to_string(kPodsFetched)}});
  // An older server measures no pods, and refuses to sort them.
  if (!pods && pods.error().code != ErrorCode::Invalid) return pods;
  all["pods"] = Json::array();
  if (pods) std::copy_if(pods->begin(), pods->end(), std::back_inserter(all["pods"]), is_measured);
  return all;
}

/// The server has sorted them.
void show_busiest_pods(const Json& pods, std::size_t rows) {
  Grid grid({"POD", "DEPLOYMENT", "NODE", ">CPU", ">MEMORY"});
  for (std::size_t i = 0; i < rows; ++i) {
    const Json& pod = pods.at(i);
    grid.add({text(pod.at("id")), qualified(pod, "deployment"), text(pod.at("node")), cpu_used_by(pod),
              memory_used_by(pod)});
  }
  grid.print();
  if (pods.size() > rows || rows == kPodsFetched) say("and others that use no more CPU; `berth pods` lists all");
  say("");
}

/// Nodes that are not ready come first, then the fullest.
void show_busiest_nodes(std::vector<Json> nodes, std::size_t rows) {
  std::ranges::stable_sort(nodes, std::greater(), [](const Json& node) {
    return std::pair(node.at("status") != "Ready", node.at("utilisation").get<double>());
  });
  const bool has_gpus =
      std::ranges::any_of(nodes, [](const Json& node) { return node.at("capacity").contains("gpu"); });
  Grid grid({"NODE", "STATUS", "SCHEDULING", ">PODS", "CPU", "MEMORY", has_gpus ? "GPU" : ""});
  for (const Json& node : std::span(nodes).first(std::min(rows, nodes.size()))) {
    const auto gauge = [&](const char* resource) {
      const auto amount = [&](const char* part) { return node.at(part).value(resource, 0.0); };
      const double share = amount("capacity") > 0 ? (amount("reserved") + amount("used")) / amount("capacity") : 0;
      return fmt::format("{} {:>4}", bar(share, 10), percent(share));
    };
    grid.add({text(node.at("name")), text(node.at("status")), scheduling_of(node), text(node.at("pods")), gauge("cpu"),
              gauge("memory"), node.at("capacity").contains("gpu") ? gauge("gpu") : ""});
  }
  grid.print();
  if (nodes.size() > rows) say("and {} more; `berth nodes` lists all", nodes.size() - rows);
}

void show_overview(const Json& all, std::size_t lines) {
  const Json& status = all.at("status");
  say("Nodes: {}    Pods: {}    Strategy: {}", tally(status.at("nodes")), tally(status.at("pods")),
      text(status.at("strategy")));
  say("");
  std::vector<Json> deployments = all.at("deployments");
  const std::size_t room = std::max(lines, kOtherLines + 2) - kOtherLines;
  const auto event_rows = static_cast<std::ptrdiff_t>(std::min(all.at("events").size(), room / 4));
  const std::size_t shared = room - event_rows;
  // Pods get what the nodes and the deployments leave, and at least a third.
  const std::size_t left = shared - std::min(shared, all.at("nodes").size() + deployments.size());
  const std::size_t pod_lines = std::max({left, shared / 3, kLinesAroundPods});
  const std::size_t pod_rows = std::min(all.at("pods").size(), pod_lines - kLinesAroundPods);
  const std::size_t rows = shared - (pod_rows > 0 ? pod_rows + kLinesAroundPods : 0);
  const std::size_t node_rows = std::min(all.at("nodes").size(), rows - std::min(deployments.size(), rows / 2));
  show_busiest_nodes(all.at("nodes"), node_rows);
  say("");
  std::ranges::stable_partition(deployments, [](const Json& view) { return view.at("state") != "healthy"; });
  const std::size_t hidden = deployments.size() - std::min(deployments.size(), rows - node_rows);
  deployments.resize(deployments.size() - hidden);
  show_deployment_list(deployments);
  if (hidden > 0) say("and {} more; `berth deployments` lists all", hidden);
  say("");
  if (pod_rows > 0) show_busiest_pods(all.at("pods"), pod_rows);
  std::for_each(all.at("events").end() - event_rows, all.at("events").end(), show_event);
}

Result<int> top_command(const Arguments& arguments) {
  Duration interval = 2s;
  if (const auto read = arguments.read("--interval", interval, parse_duration); !read) return propagate(read);
  if (interval < 100ms) return invalid("--interval: must be at least 100ms");
  // Keys and signals are read between requests, so a server that hangs must not hold one for long.
  Arguments impatient = arguments;
  impatient.given["--timeout"] = {"5s"};
  const Client client(impatient);
  Result<Json> all = overview(client);
  if (!all || arguments.json() || arguments.has("--once") || !is_terminal(stdout))
    return print_result(arguments, all, [](const Json& view) { show_overview(view, 50); });

  // Whole screens are written at once, so that none flickers.
  std::ignore = std::setvbuf(stdout, nullptr, _IOFBF, 1 << 16);
  const FullScreen screen;
  while (true) {
    fmt::print("\x1b[H\x1b[J");
    clip_lines_to(screen_of(stdout).columns);
    if (all) {
      show_overview(*all, screen_of(stdout).lines);
    } else {
      say("{}; trying again", split(all.error().message, '\n').front());
    }
    fmt::print("Every {}; q quits.", spell(interval));
    if (!screen.wait(interval)) return kDone;
    all = overview(client);
  }
}

}  // namespace

void add_top_command(Commands& commands) {
  commands.push_back({"top",
                      "Watch the nodes, the deployments, the busiest pods and the latest events",
                      {{"--interval", "DURATION", "Between looks (default 2s)"},
                       flag("--once", "Print one screen and end, as it does when not on a terminal")},
                      top_command});
}

}  // namespace berth::cli
