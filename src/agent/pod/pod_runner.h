#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "agent/data_dir.h"
#include "agent/drivers/driver.h"
#include "agent/pod/gpus.h"
#include "agent/pod/health.h"
#include "agent/pod/volumes.h"
#include "agent/records.h"
#include "os/directories.h"

namespace berth::agent {

/// In a pod's directory: its PodRecord.
constexpr std::string_view kPodFile = "pod.json";

/// What the pods of a node share.
struct Host {
  net::Loop& loop;
  DataDir& data;
  Volumes& volumes;
  PodDriver& processes;
  PodDriver& containers;
  std::string node;
  /// As in Site.
  bool host_network = false;
  Gpus gpus;
  /// The host ports that pods hold or will hold, whether or not they listen yet.
  std::function<std::set<int>()> taken_ports;
  std::function<std::set<std::string>()> taken_gpus;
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
  /// Takes its GPUs, if it has its secrets. Where it must wait for either, its status says so.
  [[nodiscard]] bool equip();
  void start();
  /// With `delay`, a pod that clients may be using is signalled only after its `stop_delay`. A later call without it
  /// cuts the delay short.
  void stop(bool delay);
  /// Keeps the values of a later order's secrets for its next start.
  void take_secrets(const std::map<std::string, std::string>& secrets);

  [[nodiscard]] bool stopping() const { return status().state == PodState::Stopping; }
  /// It was stopped, and nothing of it runs.
  [[nodiscard]] bool gone() const { return stopping() && !run_; }

  [[nodiscard]] const PodOrder& order() const { return record_.order; }
  [[nodiscard]] const PodStatus& status() const { return record_.status; }
  /// Those that it holds: none once it will not run again.
  [[nodiscard]] std::vector<std::string> gpus() const;
  [[nodiscard]] fs::path dir() const { return host_.data.pods() / order().name; }
  /// Null between runs.
  [[nodiscard]] Run* run() const { return run_.get(); }

 private:
  [[nodiscard]] PodDriver& driver() const;
  void wait_for(const std::string& what);
  void signal_when_due();
  [[nodiscard]] Result<> try_launch();
  [[nodiscard]] Result<> prepare();
  [[nodiscard]] Launch launch_spec() const;
  void watch_run();
  void on_progress(const std::string& progress);
  void on_start();
  void on_exit();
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
