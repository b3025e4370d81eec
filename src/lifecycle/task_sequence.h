#pragma once

#include <map>
#include <vector>

#include "lifecycle/pod_lifecycle.h"

namespace berth::lifecycle {

/// The order in which the programs of a pod with tasks start and stop, and what they add up to.
///
///     network -> `before` and `beside`, as listed -> main -> `beside` that follow it
///     main ends -> `awaited` finish -> `beside` stop -> `after`, as listed -> network stops
///
/// It keeps no state: all follows from the programs' records, so an agent that adopts those carries on.
class TaskSequence {
 public:
  /// The main program must be among `programs`, which must not change while this exists.
  TaskSequence(const std::map<PodId, PodLifecycle>& programs, PodId pod);

  /// Whether it is the turn of a program that has yet to be launched.
  [[nodiscard]] bool may_launch(PodId program) const;
  /// The tasks that should be stopped now.
  [[nodiscard]] std::vector<PodId> to_stop() const;
  /// A task that has failed for good, and so fails the pod; or null.
  [[nodiscard]] const PodLifecycle* failed_task() const;
  /// Whether the holder of its network has ended, so that whatever still runs on that network is cut off.
  [[nodiscard]] bool has_lost_network() const { return network_ != nullptr && !network_->record().running; }
  /// Whether the pod is being stopped, or its main program and the awaited tasks have finished.
  [[nodiscard]] bool is_ending() const;
  /// Whether nothing of it runs, or is still to run.
  [[nodiscard]] bool is_over() const;
  /// What to report for the whole pod.
  [[nodiscard]] PodStatus status() const;

  /// Such as `task warm: exited with status 1`.
  [[nodiscard]] static std::string describe(const PodLifecycle& task);

 private:
  struct Member {
    const Task& task;
    /// Null if an agent died before it had stored the record.
    const PodLifecycle* program;
  };

  [[nodiscard]] bool network_is_up() const;
  /// The first of the tasks before position `end` that holds up those after it; or null.
  [[nodiscard]] const Member* first_in_the_way(std::size_t end) const;
  /// Whether the main program or a task runs that the `after` tasks must wait for.
  [[nodiscard]] bool main_phase_runs() const;
  /// The first `after` task that has not had its turn; or null.
  [[nodiscard]] const Member* next_after() const;
  /// The task that explains why the pod is not simply running; or null.
  [[nodiscard]] const PodLifecycle* task_to_show() const;

  const PodLifecycle& main_;
  std::vector<Member> members_;
  bool needs_network_;
  const PodLifecycle* network_;
};

}  // namespace berth::lifecycle
