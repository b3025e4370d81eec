#include "sim/replay.h"

#include <algorithm>
#include <numeric>

#include "control/requests/summary.h"

namespace berth {
namespace {

struct AllocationLog : Simulation::Observer {
  std::vector<std::pair<Duration, Replay::Allocation>> changes;

  void on_commit(Simulation& simulation, const Notifications& /*notifications*/) override {
    const Tables& tables = simulation.cluster()->tables();
    const Amounts capacity = tables.nodes.total_capacity();
    Replay::Allocation now{};
    for (const auto& [project, used] : tables.pods.usage()) {
      for (std::size_t i = 0; i < now.size(); ++i)
        now[i] += static_cast<double>(used[i]) / static_cast<double>(std::max<std::int64_t>(1, capacity[i]));
    }
    if (changes.empty() || changes.back().second != now)
      changes.emplace_back(simulation.world().now().time_since_epoch(), now);
  }

  [[nodiscard]] std::vector<Replay::Allocation> means_until(Duration end) const {
    std::vector<Replay::Allocation> means(Replay::kPeriods);
    const double period = std::max(seconds(end), 1.0) / Replay::kPeriods;
    for (std::size_t change = 0; change < changes.size(); ++change) {
      const double from = seconds(changes[change].first) / period;
      const double to = change + 1 < changes.size() ? seconds(changes[change + 1].first) / period : Replay::kPeriods;
      for (auto slot = static_cast<std::size_t>(from); slot < means.size() && static_cast<double>(slot) < to; ++slot) {
        const double part = std::min(to, static_cast<double>(slot + 1)) - std::max(from, static_cast<double>(slot));
        for (std::size_t i = 0; i < means[slot].size(); ++i) means[slot][i] += part * changes[change].second[i];
      }
    }
    return means;
  }
};

Waits summed_up(std::vector<Duration> waits, std::size_t never_started) {
  if (waits.empty()) return {0, never_started};
  std::ranges::sort(waits);
  return {waits.size(),
          never_started,
          std::reduce(waits.begin(), waits.end()) / std::ssize(waits),
          waits[waits.size() / 2],
          waits[waits.size() * 95 / 100],
          waits.back()};
}

void add_waits(Simulation& simulation, Replay& result) {
  std::map<std::string, Time> created;
  std::map<std::string, std::vector<Duration>> waits;
  std::map<std::string, double> running;
  for (const Event& event : simulation.events()) {
    if (event.type == EventType::DeploymentCreated) created[event.deployment] = event.at;
    if (event.type != EventType::PodPlaced || (event.cause != Cause::Deploy && event.cause != Cause::Scale)) continue;
    const std::string project(project_in(event.deployment));
    waits[project].push_back(event.at - created[event.deployment]);
    running[project] += seconds(simulation.world().run_time(event.deployment));
  }
  std::map<std::string, std::size_t> left;
  for (const auto& [key, entry] : simulation.final_cluster().deployments())
    left[entry.record.spec.project] += progress_of(simulation.final_cluster(), entry).pending;

  std::vector<Duration> all;
  std::size_t all_left = 0;
  double sum = 0;
  double squares = 0;
  for (const auto& [project, never_started] : left) {
    const Waits& own = result.by_project[project] = summed_up(waits[project], never_started);
    all.insert(all.end(), waits[project].begin(), waits[project].end());
    all_left += never_started;
    const double spent = running[project] + seconds(own.mean) * static_cast<double>(own.started);
    const double served = spent > 0 ? running[project] / spent : 0;
    sum += served;
    squares += served * served;
  }
  result.waits = summed_up(std::move(all), all_left);
  if (squares > 0) result.fairness = sum * sum / (static_cast<double>(left.size()) * squares);
}

}  // namespace

Replay replay(Scenario scenario, Preset strategy, std::uint64_t seed, Kernel kernel,
              const std::function<void(Duration)>& on_progress) {
  if (scenario.config.scheduling.strategy.preset != strategy) scenario.config.scheduling.strategy = Strategy{strategy};
  AllocationLog log;
  Simulation simulation(scenario, seed, kernel, &log);
  const bool runs_out = !scenario.until && !scenario.run_times.empty();
  const auto has_work = [&] {
    return std::ranges::any_of(simulation.stored().pods, [&](const auto& pod) {
      return pod.second.live() && scenario.run_times.contains(pod.second.deployment);
    });
  };
  const Duration step = std::max<Duration>(scenario.end() / 200, 1min);
  Duration time{};
  while (time < scenario.end() || (runs_out && time < Scenario::kLongest && has_work())) {
    time = time < scenario.end() ? std::min(time + step, scenario.end())
                                 : std::min(time + std::max(step, time / 8), Scenario::kLongest);
    on_progress(time);
    simulation.advance_to(time);
  }
  Replay result{strategy,
                runs_out && !simulation.events().empty() ? simulation.events().back().at.time_since_epoch() : time};
  result.allocation = log.means_until(result.end);
  add_waits(simulation, result);
  return result;
}

}  // namespace berth
