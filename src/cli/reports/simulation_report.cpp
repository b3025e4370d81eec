#include "cli/reports/simulation_report.h"

#include <algorithm>

#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "control/reconcile/pending_reasons.h"
#include "control/requests/summary.h"
#include "formats/output/write_event.h"
#include "model/text.h"

namespace berth::cli {
namespace {

/// If one moment has more events of a type than this, they are summed up in one line.
constexpr std::size_t kMostAlike = 8;
constexpr std::size_t kMostDeployments = 30;

Json in_seconds(Time time) {
  const Duration span = time.time_since_epoch();
  return span % 1s == Duration{} ? Json(span / 1s) : Json(seconds(span));
}

void show_line(Time at, std::string_view type, const std::string& message) {
  say("{:>9}  {:<18}  {}", spell(at.time_since_epoch()), type, message);
}

std::string subject_of(const Event& event) {
  return !event.pod.empty()          ? event.pod
         : !event.deployment.empty() ? std::string(short_key(event.deployment))
         : event.node.empty()        ? "cluster"
                                     : event.node;
}

void show_moment(std::span<const Event> events) {
  std::array<std::size_t, kNames<EventType>.size()> counts{};
  for (const Event& event : events) ++counts[static_cast<std::size_t>(event.type)];
  std::array<bool, counts.size()> told{};
  for (const Event& event : events) {
    const auto type = static_cast<std::size_t>(event.type);
    const std::string line = fmt::format("{}: {}", subject_of(event), event.message);
    if (counts[type] <= kMostAlike) {
      show_line(event.at, name_of(event.type), line);
    } else if (!std::exchange(told[type], true)) {
      show_line(event.at, name_of(event.type), fmt::format("{} of these, such as {}", counts[type], line));
    }
  }
}

/// Visits the remarks, and between them the runs of events that share a moment.
template <class OnEvents, class OnRemark>
void walk_timeline(const Simulation& simulation, OnEvents on_events, OnRemark on_remark) {
  const std::span events(simulation.events());
  std::size_t next = 0;
  const auto up_to = [&](std::size_t end) {
    while (next < end) {
      const std::size_t first = next;
      while (next < end && events[next].at == events[first].at) ++next;
      on_events(events.subspan(first, next - first));
    }
  };
  for (const Remark& remark : simulation.remarks()) {
    up_to(remark.position);
    on_remark(remark);
  }
  up_to(events.size());
}

void show_deployments(std::vector<Json> deployments) {
  const std::size_t shown = std::min(deployments.size(), kMostDeployments);
  if (shown < deployments.size()) {
    std::ranges::stable_sort(deployments, {}, [](const Json& view) {
      return view.at("least_running").get<double>() / std::max(1.0, view.at("replicas").get<double>());
    });
  }
  Grid grid({"DEPLOYMENT", ">VERSION", ">REPLICAS", ">RUNNING", ">PENDING", ">LEAST", ">MOST", "NOTE"});
  for (const Json& view : std::span(deployments).first(shown)) {
    grid.add({qualified(view, "name"), text(view.at("version")), text(view.at("replicas")), text(view.at("running")),
              text(view.at("pending")), text(view.at("least_running")), text(view.at("most_running")),
              text(view.at("reason")).empty() && view.at("succeeded") > 0 ? text(view.at("succeeded")) + " finished"
                                                                          : text(view.at("reason"))});
  }
  grid.print();
  if (shown < deployments.size()) say("and {} that fared no worse; --json lists all", deployments.size() - shown);
}

// Entry by entry, so that a large run is never held as a tree.
void print_as_json(Simulation& simulation, const Json& deployments, const Json& stats) {
  const char* comma = "";
  const auto print_entry = [&](const Json& entry) {
    fmt::print("{}\n  {}", std::exchange(comma, ","), printable_json(dump(entry)));
  };
  const auto open_list = [&](std::string_view text) {
    comma = "";
    fmt::print("{}", text);
  };
  open_list("{\"events\": [");
  for_each_entry(simulation, print_entry);
  open_list("],\n \"pods\": [");
  Cluster& cluster = simulation.final_cluster();
  for (const auto& [key, entry] : cluster.deployments()) {
    for (const Pod* pod : cluster.pods(entry.pods)) {
      if (pod->finished()) continue;
      print_entry({{"id", pod->name()},
                   {"project", project_in(key)},
                   {"deployment", name_in(key)},
                   {"replica", pod->replica},
                   {"node", pod->pending() ? Json() : Json(pod->node)},
                   {"state", name_of(pod->state)},
                   {"version", pod->version},
                   {"restarts", pod->restarts}});
    }
  }
  open_list("],\n \"deployments\": [");
  std::ranges::for_each(deployments, print_entry);
  fmt::print("],\n \"stats\": {}}}\n", dump(stats));
}

}  // namespace

Json simulated_deployments(Simulation& simulation) {
  Cluster& cluster = simulation.final_cluster();
  std::map<std::string, int> running = simulation.running();
  Json list = Json::array();
  for (const auto& [key, entry] : cluster.deployments()) {
    if (entry.record.removed) continue;
    const Progress progress = progress_of(cluster, entry);
    const Uptime& uptime = simulation.world().uptimes[key];
    list.push_back({{"project", entry.record.spec.project},
                    {"name", entry.record.spec.name},
                    {"replicas", progress.replicas},
                    {"running", running[key]},
                    {"least_running", uptime.least},
                    {"most_running", uptime.most},
                    {"pending", progress.pending},
                    {"succeeded", progress.succeeded},
                    {"version", entry.record.version},
                    {"was_whole", uptime.was_whole},
                    {"reason", progress.first_pending != nullptr
                                   ? PendingReasons(cluster, entry).of(*progress.first_pending).message
                               : entry.status.blocked.empty() ? entry.record.failure
                                                              : entry.status.blocked}});
  }
  return list;
}

void for_each_entry(const Simulation& simulation, const std::function<void(Json)>& visit) {
  walk_timeline(
      simulation,
      [&](std::span<const Event> events) {
        for (const Event& event : events) {
          Json entry{{"at", in_seconds(event.at)}};
          entry.update(write_event(event));
          visit(std::move(entry));
        }
      },
      [&](const Remark& remark) {
        visit({{"at", in_seconds(remark.at)}, {"type", remark.type}, {"message", remark.message}});
      });
}

Json simulation_stats(const Simulation& simulation) {
  return {{"placements", std::ranges::count(simulation.events(), EventType::PodPlaced, &Event::type)},
          {"moves", simulation.moves()},
          {"failed_expectations", std::ranges::count(simulation.remarks(), "expectation_failed", &Remark::type)}};
}

int report_simulation(Simulation& simulation, bool json) {
  const Json deployments = simulated_deployments(simulation);
  const Json stats = simulation_stats(simulation);
  if (json) {
    print_as_json(simulation, deployments, stats);
  } else {
    walk_timeline(simulation, show_moment, [](const Remark& remark) {
      show_line(remark.at, remark.type == "scenario" ? ">>>" : remark.type, remark.message);
    });
    say("");
    show_deployments(deployments);
    say("");
    say("After {}: {}, {}. LEAST and MOST count the pods that were really healthy.",
        spell(simulation.world().now().time_since_epoch()), counted(stats.at("placements"), "placement"),
        counted(simulation.moves(), "move"));
  }
  for (const Remark& remark : simulation.remarks()) {
    if (remark.type == "expectation_failed")
      complain({ErrorCode::Invalid, fmt::format("at {}, {}", spell(remark.at.time_since_epoch()), remark.message)},
               false);
  }
  if (stats.at("failed_expectations") > 0) return kFailed;
  return std::ranges::any_of(deployments, [](const Json& view) { return view.at("pending") > 0; }) ? kPending : kDone;
}

}  // namespace berth::cli
