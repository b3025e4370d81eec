#pragma once

#include <cstdint>
#include <vector>

#include "model/names.h"
#include "model/time.h"

namespace berth::lifecycle {

/// One thing that the state machine asks of whoever drives it.
struct Effect {
  enum class Type {
    /// The pod is new on this node. Create its volumes.
    Add,
    /// The pod is no longer in `NodeLifecycle::pods`, and nothing of it runs. Clear away what it left.
    Remove,
    /// Store the pod's record, so that the next agent can adopt it.
    Save,
    /// Store the record, and then start the pod's program. Answer with `on_started`, or with `on_ended` if it fails.
    Launch,
    /// Find the run that an earlier agent launched. Answer with `on_ended` once it is over.
    Attach,
    /// Send the program its `stop_signal`, and SIGKILL after its `stop_grace`. The driver times the grace, since it
    /// must pass even if the agent dies. A repeat does not extend it. Answer with `on_ended`.
    Terminate,
    /// Start judging the run's health. Answer with the verdicts of a HealthJudge.
    StartChecks,
    StopChecks,
    /// Call the pod's `on_timer` after `delay`. A pod has one timer, so this replaces an earlier one.
    SetTimer,
    CancelTimer,
    /// `id` is a volume, which no pod uses. Delete it if it exists.
    DeleteVolume,
    /// Other pods, or other tasks of this one, may be able to proceed. Call `reconcile` and then `start_ready`, and
    /// send a report.
    Reconcile,
    /// The pod's status has changed. Send a report.
    Report,
    /// For the agent's log. After `LogEnded`, the cause is the `reason` of the pod's status.
    LogStarted,
    LogStopping,
    LogEnded,
  };

  Type type;
  /// The pod or one of its tasks (see `programs.h`), but for `DeleteVolume`.
  std::uint64_t id;
  Duration delay{};
};

/// To be carried out in order.
using Effects = std::vector<Effect>;

}  // namespace berth::lifecycle

template <>
inline constexpr auto berth::kNames<berth::lifecycle::Effect::Type> =
    berth::names("add", "remove", "save", "launch", "attach", "terminate", "start_checks", "stop_checks", "set_timer",
                 "cancel_timer", "delete_volume", "reconcile", "report", "log_started", "log_stopping", "log_ended");
