#include "cli/reports/replay_report.h"

#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "model/text.h"

namespace berth::cli {
namespace {

Json waits_view(const Waits& waits) {
  return {{"started", waits.started},    {"never_started", waits.never_started},
          {"mean", seconds(waits.mean)}, {"median", seconds(waits.median)},
          {"p95", seconds(waits.p95)},   {"longest", seconds(waits.longest)}};
}

double mean_allocation(const Replay& replay, std::size_t resource) {
  double sum = 0;
  for (const Replay::Allocation& period : replay.allocation) sum += period[resource];
  return sum / static_cast<double>(replay.allocation.size());
}

std::string in_whole_seconds(Duration span) { return spell(std::chrono::round<std::chrono::seconds>(span)); }

}  // namespace

Json replays_view(std::span<const Replay> replays) {
  Json runs = Json::array();
  for (const Replay& replay : replays) {
    Json run{{"strategy", berth::name_of(replay.strategy)},
             {"end", seconds(replay.end)},
             {"waits", waits_view(replay.waits)},
             {"fairness", tidy(replay.fairness)},
             {"projects", Json::object()}};
    for (const auto& [project, waits] : replay.by_project) run["projects"][project] = waits_view(waits);
    for (std::size_t i = 0; i < kSharedResources.size(); ++i) {
      Json& allocation =
          run["allocation"][std::string(kSharedResources[i])] = {{"mean", tidy(mean_allocation(replay, i))}};
      for (const Replay::Allocation& period : replay.allocation) allocation["over_time"].push_back(tidy(period[i]));
    }
    runs.push_back(std::move(run));
  }
  return {{"kind", "replay"}, {"runs", std::move(runs)}};
}

void show_replays(std::span<const Replay> replays) {
  constexpr std::size_t kMostProjects = 20;
  Grid runs({"STRATEGY", ">STARTED", ">NEVER", ">MEAN WAIT", ">95% WITHIN", ">LONGEST", ">END", ">CPU", ">MEMORY",
             ">GPU", ">FAIRNESS"});
  Grid projects({"PROJECT", "STRATEGY", ">STARTED", ">NEVER", ">MEAN WAIT", ">LONGEST"});
  for (const Replay& replay : replays) {
    const std::string strategy(berth::name_of(replay.strategy));
    const Waits& all = replay.waits;
    runs.add({strategy, std::to_string(all.started), std::to_string(all.never_started), in_whole_seconds(all.mean),
              in_whole_seconds(all.p95), in_whole_seconds(all.longest), in_whole_seconds(replay.end),
              percent(mean_allocation(replay, kCpu)), percent(mean_allocation(replay, kMemory)),
              percent(mean_allocation(replay, kGpu)), fmt::format("{:.2f}", replay.fairness)});
    for (const auto& [project, own] : replay.by_project) {
      projects.add({project, strategy, std::to_string(own.started), std::to_string(own.never_started),
                    in_whole_seconds(own.mean), in_whole_seconds(own.longest)});
    }
  }
  runs.print();
  if (const std::size_t count = replays.front().by_project.size(); count > 1) {
    say("");
    count <= kMostProjects ? projects.print() : say("--json has the waits of each of the {} projects.", count);
  }
  say("");
  say("CPU, MEMORY and GPU are what was reserved, on average until END. FAIRNESS is 1 where all projects waited "
      "alike.");
}

}  // namespace berth::cli
