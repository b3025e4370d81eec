#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "agent/data_dir.h"
#include "agent/drivers/driver.h"
#include "agent/health.h"
#include "agent/records.h"
#include "agent/volumes.h"

namespace berth::agent {

/// In a pod's directory: its PodRecord.
constexpr std::string_view kPodFile = "pod.json";

/// What the pods of a node share.
struct Host {
  net::Loop& loop;
  DataDir& data;
  Volumes& volumes;
  PodDriver& driver;
  std::string node;
  /// The host ports that pods hold or will hold, whether or not they listen yet.
  std::function<std::set<int>()> taken_ports;
  /// A pod's status has changed. It must not destroy the pod before it returns.
  std::function<void()> on_change;
};

/// One pod's life on this node: its starts, health, restarts and stop. Each step is stored before it is taken.
/// Destroying it leaves the program running.
class PodRunner {
 public:
  /// A pod that is new here. The order has passed `check_order`.
  PodRunner(Host& host, const PodOrder& order);
  /// Carries on from where an earlier agent was.
  PodRunner(Host& host, PodRecord record);

  /// Whether it waits for `start`: at first, and after it was lost with the machine. Restarts need no such leave.
  [[nodiscard]] bool awaits_start() const;
  void start();
  void stop();

  [[nodiscard]] bool stopping() const { return status().state == PodState::Stopping; }
  /// It was stopped, and nothing of it runs.
  [[nodiscard]] bool gone() const { return stopping() && !run_; }

  [[nodiscard]] const PodOrder& order() const { return record_.order; }
  [[nodiscard]] const PodStatus& status() const { return record_.status; }
  [[nodiscard]] fs::path dir() const { return host_.data.pods() / order().name; }
  /// Null between runs.
  [[nodiscard]] Run* run() const { return run_.get(); }

 private:
  [[nodiscard]] Result<> try_launch();
  [[nodiscard]] Result<> prepare();
  [[nodiscard]] Launch launch_spec() const;
  void watch_health();
  void on_healthy();
  void on_unhealthy(const std::string& reason);
  void on_end(const Ending& ending);
  void apply_restart_policy(const Ending& ending);
  void await_restart();
  [[nodiscard]] Result<> save() const;
  void changed();

  Host& host_;
  PodRecord record_;
  std::unique_ptr<Run> run_;
  std::optional<HealthMonitor> health_;
  net::Timer timer_;
  /// The back-off that it inherited is not over.
  bool held_back_ = false;
};

}  // namespace berth::agent
