#pragma once

#include <array>
#include <functional>

#include "sim/simulation.h"

namespace berth {

/// How long pods waited, from when their deployment was created until each replica was first placed.
struct Waits {
  std::size_t started = 0;
  std::size_t never_started = 0;
  Duration mean{};
  Duration median{};
  Duration p95{};
  Duration longest{};
};

/// How one strategy fared on a scenario.
struct Replay {
  /// Fractions of the cluster's CPU, memory and GPUs that were reserved.
  using Allocation = std::array<double, kSharedResources.size()>;
  static constexpr std::size_t kPeriods = 100;

  Preset strategy;
  /// When the last thing happened.
  Duration end{};
  Waits waits;
  std::map<std::string, Waits> by_project;
  /// The mean of each of kPeriods equal stretches up to `end`.
  std::vector<Allocation> allocation;
  /// Jain's index of the share of their time that each project's pods spent running: 1 if all waited alike.
  double fairness = 1;
};

/// Plays the scenario under the strategy. One with a trace and no `until` goes on until nothing more can finish.
/// `on_progress` is told the simulated time.
[[nodiscard]] Replay replay(Scenario scenario, Preset strategy, std::uint64_t seed, Kernel kernel,
                            const std::function<void(Duration)>& on_progress);

}  // namespace berth
