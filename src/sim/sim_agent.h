#pragma once

#include <functional>
#include <map>

#include "lifecycle/node_lifecycle.h"
#include "sim/world.h"

namespace berth {

/// A simulated machine with its agent. It drives the same NodeLifecycle as a real agent, with programs that exist only
/// as timers of the World.
class SimAgent {
 public:
  /// The simulated program of one pod.
  struct Process {
    const PodOrder& order;
    Uptime& uptime;
    /// When its current run started. None between runs.
    std::optional<Time> started;
    bool healthy = false;
    /// It has been sent its stop signal, and is about to exit.
    bool terminating = false;
    /// A task of the World cannot be cancelled. So it remembers one of these numbers, and does nothing if that has
    /// changed by the time it is due.
    std::uint64_t run_token = 0;
    std::uint64_t timer_token = 0;
  };

  /// `on_change` is called when there is something to report.
  SimAgent(World& world, Machine machine, std::function<void()> on_change)
      : world_(world), machine_(std::move(machine)), on_change_(std::move(on_change)) {}
  SimAgent(const SimAgent&) = delete;
  SimAgent& operator=(const SimAgent&) = delete;

  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] bool powered() const { return powered_; }
  /// The main programs.
  [[nodiscard]] const std::map<PodId, Process>& processes() const { return processes_; }
  [[nodiscard]] const Heartbeat& heartbeat() const { return heartbeat_; }

  /// Starts a new connection, and returns its first message.
  [[nodiscard]] Hello hello();
  [[nodiscard]] Report report();
  void assign(Assignment assignment);
  /// These add a healthy pod and a volume that were there before the scenario began.
  void adopt(const PodOrder& order);
  void adopt(const Volume& volume) { volumes_[volume.id] = volume; }

  /// Its pods die. Its volumes stay.
  void power_off();
  void power_on() { powered_ = true; }
  /// On a broken machine every pod crashes, at once and at each start.
  void set_broken(bool broken);
  void set_used(const Resources& used) { heartbeat_.used = used; }
  /// Puts into the heartbeat the use of each running pod whose deployment has a load.
  void measure_pods();
  /// Applies the World's `crashing` rules to the programs that already run. Call it when they have changed.
  void review_crashes();
  /// As if a file of each running pod of the deployment had changed, whose `on_change` is `restart`.
  void make_stale(const std::string& deployment);

 private:
  [[nodiscard]] std::map<PodId, Process>& programs_like(PodId id);
  void reconcile();
  void reconcile_soon();
  void carry_out(const lifecycle::Effects& effects);
  void carry_out(const lifecycle::Effect& effect);
  Process& add(PodId id);

  // How a simulated program behaves.
  void choose_ports(const PodOrder& order);
  void launch(Process& process);
  void start_checks(Process& process);
  void pass_checks(Process& process);
  void pass_one_check(Process& process);
  void plan_crash(Process& process);
  void terminate(Process& process);
  void exit(Process& process, bool succeeded);
  void set_health(Process& process, bool healthy);

  /// Runs the step after the delay, unless by then the pod is gone or its `Token` has changed.
  template <std::uint64_t Process::*Token, class Step>
  void later(const Process& process, Duration delay, Step step);

  World& world_;
  /// Next to the machine's name, since every heartbeat of every node reads both.
  Heartbeat heartbeat_;
  Machine machine_;
  std::function<void()> on_change_;
  bool powered_ = true;
  bool broken_ = false;
  std::uint64_t last_token_ = 0;
  std::uint64_t revision_ = 0;
  lifecycle::NodeLifecycle lifecycle_;
  /// Together, one for each program of `lifecycle_`.
  std::map<PodId, Process> processes_;
  std::map<PodId, Process> tasks_;
  bool reconcile_due_ = false;
  std::map<VolumeId, Volume> volumes_;
};

}  // namespace berth
