#include <algorithm>

#include "cli/reports/html_report.h"
#include "cli/reports/simulation_report.h"
#include "cli/terminal/progress.h"
#include "control/requests/summary.h"

namespace berth::cli {
namespace {

/// The budget of nodes and pods to visit over all frames. Each frame visits them all, so a large cluster gets fewer
/// frames.
constexpr std::size_t kMostVisits = 10'000'000;
constexpr std::size_t kMostFrames = 1000;
constexpr std::size_t kFewestFrames = 30;
/// With more events than this, those about single pods are left out.
constexpr std::size_t kMostEventsReported = 20'000;

std::vector<Duration> moments_of(Simulation& finished, Duration end) {
  std::set<Duration> scripted{Duration{}, end};
  for (const Remark& remark : finished.remarks()) scripted.insert(remark.at.time_since_epoch());
  std::set<Duration> all = scripted;
  for (const Event& event : finished.events()) all.insert(event.at.time_since_epoch());
  std::size_t size = 1;
  for (const Simulation::Host& host : finished.hosts()) size += 1 + host.agent.processes().size();
  const std::size_t stride = all.size() / std::clamp(kMostVisits / size, kFewestFrames, kMostFrames) + 1;
  std::vector<Duration> moments;
  std::size_t seen = 0;
  for (const Duration moment : all) {
    if (seen++ % stride == 0 || moment == end || (scripted.size() <= kMostFrames && scripted.contains(moment)))
      moments.push_back(moment);
  }
  return moments;
}

/// Makes frames that hold only what has changed since the one before.
class FrameRecorder {
 public:
  Json frame(Simulation& simulation, Duration at) {
    Json frame{{"at", seconds(at)},
               {"server", simulation.cluster() != nullptr},
               {"nodes", Json::array()},
               {"deployments", Json::array()}};
    std::size_t index = 0;
    for (const Simulation::Host& host : simulation.hosts()) {
      if (index == nodes_.size()) nodes_.emplace_back();
      const NodeState now = state_of(host, simulation.cluster(), nodes_[index]);
      if (std::exchange(nodes_[index], now) != now) {
        frame["nodes"].push_back(
            {{"index", index},
             {"status", name_of(now.status)},
             {"scheduling", name_of(now.scheduling)},
             {"machine", now.machine},
             {"utilisation", tidy(now.utilisation)},
             {"healthy", std::vector<std::pair<std::string, int>>(now.healthy.begin(), now.healthy.end())}});
      }
      ++index;
    }
    add_deployments(frame["deployments"], simulation);
    return frame;
  }

 private:
  struct NodeState {
    NodeStatus status = NodeStatus::Ready;
    Scheduling scheduling = Scheduling::Open;
    /// The machine's true state, whatever the server believes.
    std::string_view machine;
    double utilisation = 0;
    std::map<std::string, int> healthy;

    bool operator==(const NodeState&) const = default;
  };

  static NodeState state_of(const Simulation::Host& host, Cluster* cluster, const NodeState& before) {
    NodeState seen{before.status, before.scheduling, "on", before.utilisation};
    if (!host.linked) seen.machine = "cut off";
    if (!host.agent.powered()) seen.machine = "off";
    if (host.retired) seen.machine = "removed";
    if (const NodeEntry* node = cluster != nullptr ? cluster->find_node(host.agent.machine().name) : nullptr) {
      seen.status = node->record.status;
      seen.scheduling = node->record.scheduling;
      seen.utilisation = utilisation_of(*cluster, *node);
    }
    for (const auto& [id, process] : host.agent.processes()) {
      if (process.healthy) ++seen.healthy[std::string(short_key(process.order.deployment))];
    }
    return seen;
  }

  void add_deployments(Json& changed, Simulation& simulation) {
    std::map<std::string, std::pair<int, int>> now;
    for (const auto& [key, counts] : deployments_)
      now[key].second = simulation.cluster() != nullptr ? 0 : counts.second;
    // As the map and the least and most do, it counts the pods on a node that the server has given up for dead.
    for (const auto& [key, uptime] : simulation.world().uptimes) {
      if (uptime.running > 0) now[key].first = uptime.running;
    }
    if (Cluster* cluster = simulation.cluster()) {
      for (const auto& [key, entry] : cluster->deployments()) {
        const Progress progress = progress_of(*cluster, entry);
        now[key].second = entry.record.wants_pods() ? std::max(0, progress.replicas - progress.succeeded) : 0;
      }
    }
    for (const auto& [key, counts] : now) {
      if (std::exchange(deployments_[key], counts) != counts)
        changed.push_back({{"name", short_key(key)}, {"running", counts.first}, {"replicas", counts.second}});
    }
  }

  std::vector<NodeState> nodes_;
  std::map<std::string, std::pair<int, int>> deployments_;
};

}  // namespace

Result<> write_simulation_page(const std::string& path, Simulation& finished, Simulation& again, Duration end) {
  Json report{{"kind", "simulate"},
              {"nodes", Json::array()},
              {"frames", Json::array()},
              {"events", Json::array()},
              {"events_left_out", 0},
              {"deployments", simulated_deployments(finished)},
              {"stats", simulation_stats(finished)}};
  for (const Simulation::Host& host : finished.hosts())
    report["nodes"].push_back({{"name", host.agent.machine().name}, {"labels", host.agent.machine().all_labels()}});
  std::size_t left_out = 0;
  for_each_entry(finished, [&](Json entry) {
    if (finished.events().size() > kMostEventsReported && entry.contains("pod")) {
      ++left_out;
    } else {
      report["events"].push_back(std::move(entry));
    }
  });
  report["events_left_out"] = left_out;

  ProgressLine progress;
  FrameRecorder recorder;
  for (const Duration moment : moments_of(finished, end)) {
    progress.set("Making the report", seconds(moment) / std::max(seconds(end), 1.0));
    again.advance_to(moment);
    report["frames"].push_back(recorder.frame(again, moment));
  }
  return write_report_page(path, report);
}

}  // namespace berth::cli
