#pragma once

#include <functional>
#include <map>

#include "model/protocol.h"
#include "model/restart.h"
#include "sim/world.h"

namespace berth {

/// A made-up machine with its agent. It keeps the promises of the real agent, and runs nothing.
class SimAgent {
 public:
  struct Process {
    PodOrder order;
    PodStatus status;
    RestartState policy;
    /// Whether the program is running, and since when; and since when it has been healthy.
    std::optional<Time> started;
    std::optional<Time> healthy;
    bool has_run = false;
    bool may_start = false;
    /// Goes up whenever what was planned for it no longer applies.
    std::uint64_t epoch = 0;
    Uptime* uptime = nullptr;
  };

  /// `on_change` is called when there is something to report.
  SimAgent(World& world, Machine machine, std::function<void()> on_change)
      : world_(world), machine_(std::move(machine)), on_change_(std::move(on_change)) {}
  SimAgent(const SimAgent&) = delete;
  SimAgent& operator=(const SimAgent&) = delete;

  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] bool powered() const { return powered_; }
  [[nodiscard]] const std::map<PodId, Process>& processes() const { return processes_; }
  [[nodiscard]] const Heartbeat& heartbeat() const { return heartbeat_; }

  /// Starts a connection.
  [[nodiscard]] Hello hello();
  [[nodiscard]] Report report();
  void take(const Assignment& assignment);
  /// For a pod that was running before the scenario began.
  void inherit(const PodOrder& order);
  void inherit(const Volume& volume) { volumes_[volume.id] = volume; }

  /// Its pods die. Its volumes stay.
  void power_off();
  void power_on() { powered_ = true; }
  void set_broken(bool broken);
  void set_used(const Resources& used) { heartbeat_.used = used; }
  /// To be called when the world's crashing programs have changed.
  void review_crashes();

 private:
  Process& add(const PodOrder& order);
  void stop(Process& process);
  void start_what_may();
  void start(Process& process);
  void become_healthy(Process& process);
  void plan_crash(Process& process);
  void end(Process& process, bool succeeded);
  void set_health(Process& process, bool healthy);
  /// Runs the step unless the process has been stopped, has ended or is gone by then.
  void later(Process& process, Duration delay, void (*step)(SimAgent&, Process&));

  World& world_;
  Machine machine_;
  std::function<void()> on_change_;
  bool powered_ = true;
  bool broken_ = false;
  std::uint64_t epochs_ = 0;
  Heartbeat heartbeat_;
  Assignment assignment_;
  std::uint64_t revision_ = 0;
  std::map<PodId, Process> processes_;
  std::map<VolumeId, Volume> volumes_;
};

}  // namespace berth
