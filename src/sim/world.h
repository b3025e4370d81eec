#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/random.h"
#include "model/scenario.h"

namespace berth {

/// How many pods of a deployment are really alive and healthy, whatever the server believes.
struct Uptime {
  int running = 0;
  /// Whether all of its replicas have been healthy at once. `least` and `most` are tracked from then on.
  bool was_whole = false;
  int least = 0;
  int most = 0;

  void add(int pods) {
    running += pods;
    if (!was_whole) least = running;
    least = std::min(least, running);
    most = was_whole ? std::max(most, running) : running;
  }
};

/// What the simulated server and agents share: the clock with its queue of tasks, the network, and how programs behave.
class World {
 public:
  World(const Scenario& scenario, std::uint64_t seed)
      : start_time(scenario.start_time), scenario_(scenario), random_(seed) {}

  [[nodiscard]] Time now() const { return now_; }
  /// Tasks of one moment run in the order in which they were given.
  void after(Duration delay, std::function<void()> task) { tasks_[now_ + delay].push_back(std::move(task)); }
  /// Sends a message over the network. `arrive` runs when it arrives, which may be late or never. If the message is
  /// repeated, a copy of `arrive` runs too.
  void transmit(std::function<void()> arrive) {
    if (random_.percent(network.lost_percent)) return;
    const auto delay = [&] { return Duration(random_.below(network.delay.count() + 1)); };
    if (random_.percent(network.repeated_percent)) after(delay(), arrive);
    after(delay(), std::move(arrive));
  }
  [[nodiscard]] bool network_is_perfect() const {
    return network.lost_percent == 0 && network.repeated_percent == 0 && network.delay == Duration{};
  }

  [[nodiscard]] Time next_task() const { return tasks_.empty() ? Time::max() : tasks_.begin()->first; }
  /// Moves the clock to `to`, which must not be after `next_task`, and runs the tasks that are due. Tasks that they add
  /// wait for the next call.
  void advance(Time to) {
    now_ = to;
    if (next_task() > to) return;
    const auto due = tasks_.extract(tasks_.begin());
    for (const auto& task : due.mapped()) task();
  }

  /// How long after each start the pods of that version crash, if they do.
  [[nodiscard]] std::optional<Duration> crashes_after(const std::string& deployment, int version) const {
    for (const int applies_to : {version, 0}) {
      if (const auto rule = crashing.find({deployment, applies_to}); rule != crashing.end()) return rule->second;
    }
    return std::nullopt;
  }

  /// Whether the pods of that version pass their first check and no other.
  [[nodiscard]] bool fails_checks(const std::string& deployment, int version) const {
    return failing_checks.contains({deployment, version}) || failing_checks.contains({deployment, 0});
  }

  /// How long a batch pod of the deployment runs once it is healthy.
  [[nodiscard]] Duration run_time(const std::string& deployment) const {
    const auto found = scenario_.run_times.find(deployment);
    return found == scenario_.run_times.end() ? scenario_.batch_time : found->second;
  }

  void set_load(const std::string& deployment, CpuLoad load) { loads_[deployment] = {load, load.cpu}; }
  [[nodiscard]] bool has_loads() const { return !loads_.empty(); }
  /// Draws each noisy load anew.
  void vary_loads() {
    for (auto& [deployment, load] : loads_) {
      const int noise = load.given.noise_percent;
      if (noise > 0) load.present = {load.given.cpu.value * (100 + random_.between(-noise, noise)) / 100};
    }
  }
  /// Unset where the scenario has given the deployment none.
  [[nodiscard]] std::optional<Millicores> load_of(const std::string& deployment) const {
    const auto found = loads_.find(deployment);
    return found == loads_.end() ? std::nullopt : std::optional(found->second.present);
  }

  /// As in the Scenario.
  Duration start_time;
  Network network;
  /// How long after each start pods crash, by deployment and version. Version 0 is every version.
  std::map<std::pair<std::string, int>, Duration> crashing;
  /// The keys of `crashing` whose pods also fail their checks.
  std::set<std::pair<std::string, int>> failing_checks;
  /// By deployment.
  std::map<std::string, Uptime> uptimes;
  /// Rises whenever a pod becomes healthy or stops being so.
  std::uint64_t health_changes = 0;

 private:
  struct VaryingLoad {
    CpuLoad given;
    Millicores present;
  };

  const Scenario& scenario_;
  Time now_;
  std::map<Time, std::vector<std::function<void()>>> tasks_;
  Random random_;
  std::map<std::string, VaryingLoad> loads_;
};

}  // namespace berth
