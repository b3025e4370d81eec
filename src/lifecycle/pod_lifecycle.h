#pragma once

#include <map>
#include <string>

#include "lifecycle/effects.h"
#include "lifecycle/ending.h"
#include "lifecycle/pod_record.h"

namespace berth::lifecycle {

/// The decisions about one pod: its starts, restarts, back-off and stop. A NodeLifecycle owns it, and decides when it
/// may first start and when it must stop. The public inputs tell it what has become of its program.
///
///     CrashLoopBackoff -> Creating                           (it has waited out the back-off of the pods it replaced)
///     Creating -> Running -> Succeeded or Failed
///                 Running -> Restarting or CrashLoopBackoff -> Running
///                 Running -> Creating                        (the run was lost, by the node's fault)
///     any state -> Stopping -> removed
class PodLifecycle {
 public:
  explicit PodLifecycle(PodRecord record) : record_(std::move(record)) {}

  /// The timer that it last set has fired.
  [[nodiscard]] Effects on_timer(Time now);
  /// The host ports that the driver chose during a launch, by the pod's port. They are kept between runs.
  void on_ports_chosen(std::map<int, int> ports) { record_.status.ports = std::move(ports); }
  /// See `PodStatus::published_on`. It holds for the whole run, whatever options a later agent has.
  void on_published(std::string address) { record_.status.published_on = std::move(address); }
  void on_container_address(Ipv4 address) { record_.container_address = address; }
  /// What a launch is doing or waiting for, such as pulling an image.
  [[nodiscard]] Effects on_progress(const std::string& progress);
  /// The program is running.
  [[nodiscard]] Effects on_started(Time now);
  /// It is healthy, and no check is to confirm that.
  [[nodiscard]] Effects on_healthy(Time now);
  /// It has passed its first check, and is healthy but unconfirmed.
  [[nodiscard]] Effects on_first_pass(Time now);
  /// It has failed a check, and is still healthy but unconfirmed. A pod that is not healthy ignores this.
  [[nodiscard]] Effects on_check_failed();
  /// It has passed two checks in a row.
  [[nodiscard]] Effects on_confirmed();
  /// See `PodStatus::unpassed_check`. A pod that is healthy ignores this.
  [[nodiscard]] Effects on_not_ready(const std::string& unpassed_check);
  [[nodiscard]] Effects on_unhealthy(const std::string& reason);
  /// The driver's count of the run's processes that were killed for memory. A count that is no higher changes nothing.
  [[nodiscard]] Effects on_memory_kills(int in_this_run);
  /// A file has changed that the program sees only if it is restarted.
  [[nodiscard]] Effects on_stale();
  /// The program has exited, and the driver is still clearing up. A driver may skip this and call only `on_ended`.
  [[nodiscard]] Effects on_exited();
  /// Nothing of the run is left.
  [[nodiscard]] Effects on_ended(const Ending& ending, Time now);

  [[nodiscard]] const PodRecord& record() const { return record_; }
  [[nodiscard]] const PodOrder& order() const { return record_.order; }
  [[nodiscard]] const PodStatus& status() const { return record_.status; }
  [[nodiscard]] bool stopping() const { return status().state == PodState::Stopping; }
  [[nodiscard]] bool gone() const { return stopping() && !record_.running; }
  [[nodiscard]] bool finished() const { return status().state > PodState::Stopping; }
  /// Whether its program has started, and is not being stopped.
  [[nodiscard]] bool is_up() const { return record_.running && !starting_ && !stopping(); }
  /// Whether it still waits out the back-off of the pods that it replaced.
  [[nodiscard]] bool is_held_back() const { return launch_delayed_ && status().state == PodState::CrashLoopBackoff; }
  /// A secret that it needs and has no value for; or empty.
  [[nodiscard]] std::string lacking_secret() const;

 private:
  friend class NodeLifecycle;

  // The inputs that come from the NodeLifecycle.
  /// For a pod that is new on this node.
  void begin(Effects& effects);
  /// For a pod whose record an earlier agent stored.
  void resume(Time now, Effects& effects);
  /// Keeps the values for the next launch. A secret that is left out keeps the value that it had.
  void update_secrets(const std::map<std::string, std::string>& secrets, Effects& effects);
  /// Restarts a program that has mounted a volume that is no longer the one to borrow.
  void follow_borrowed_volume(VolumeId volume, Time now, Effects& effects);
  /// If `asked` is higher than it has been, notes that and, if it `applies`, restarts the program in place.
  void restart_if_asked(int asked, bool applies, Time now, Effects& effects);
  /// Terminates a program that is up, so that it starts again.
  void recycle(Time now, Effects& effects);
  /// Makes it fail for good, once its program has been terminated.
  void give_up(const std::string& reason, Effects& effects);
  /// Shows in the status why it cannot start yet.
  void wait_for(const std::string& what, Effects& effects);
  void give_gpus(std::vector<std::string> devices) { record_.gpus = std::move(devices); }
  void launch(Time now, Effects& effects);
  /// With `may_delay`, a pod that clients may be using is terminated only after its `stop_delay`. A later call without
  /// it cuts the delay short.
  void stop(bool may_delay, Time now, Effects& effects);

  /// Whether it waits for the node to launch it: at first, and after a lost run. It launches its own restarts.
  [[nodiscard]] bool awaits_launch() const;
  [[nodiscard]] bool holds_gpus() const { return !record_.gpus.empty() && !finished() && !gone(); }
  /// Whether it is one of several programs of a pod.
  [[nodiscard]] bool has_peers() const;

  [[nodiscard]] Duration stop_delay() const { return order().pod->stop_delay.value_or(kStopDelay); }
  /// Takes it out of service. With `may_delay`, clients are given its `stop_delay` to notice.
  void withdraw(bool may_delay, Time now, Effects& effects);
  void terminate_when_due(Time now, Effects& effects) const;
  void clear_health() {
    record_.status.healthy = record_.status.unconfirmed = false;
    record_.status.unpassed_check.clear();
  }
  /// Keeps the node from launching it for so long.
  void delay_launch(Duration delay, Effects& effects);
  void apply_restart_policy(const Ending& ending);
  void await_time_limit(Time now, Effects& effects) const;
  void await_restart(Time now, Effects& effects) const;
  void save_and_report(Effects& effects) const;
  void emit(Effects& effects, Effect::Type type, Duration delay = {}) const;

  PodRecord record_;
  /// It waits out a back-off that it inherited from the pods it replaced, or that follows a lost run.
  bool launch_delayed_ = false;
  /// It has been launched, and `on_started` is still to come.
  bool starting_ = false;
  /// Its record has been stored, and so must be kept up to date.
  bool stored_ = false;
};

}  // namespace berth::lifecycle
