#pragma once

#include <optional>
#include <string>

#include "lifecycle/pod_record.h"

namespace berth::lifecycle {

/// Decides when one run of a pod is probed, and whether it is healthy. A driver makes one on `StartChecks`, runs the
/// probes, and passes each verdict to the PodLifecycle.
class HealthJudge {
 public:
  /// Each stands for one input of the PodLifecycle.
  enum class Verdict {
    None,
    /// It has no check, and has run for long enough.
    Healthy,
    FirstPass,
    /// It was unconfirmed, and has passed two checks in a row.
    Confirmed,
    /// It is healthy and has failed a check, though not yet `retries` in a row.
    CheckFailed,
    Unhealthy,
    /// It has failed a check and has never passed it, but is given more time. See `unpassed`.
    NotReady,
  };

  /// What the driver must do next.
  struct Step {
    /// The run gets `Healthy` or `FirstPass` at most once. After `Unhealthy` nothing more is due.
    Verdict verdict = Verdict::None;
    /// Why it is unhealthy.
    std::string reason;
    /// Run the pod's health check now, and answer with `on_passed`, `on_failed` or `on_inconclusive`.
    bool probe = false;
    /// Call `on_timer` after this long.
    std::optional<Duration> wait;
  };

  /// For the pod's first check, or for a pod that has none.
  HealthJudge(const PodRecord& pod, Time now) : HealthJudge(pod, pod.order.pod->healthcheck, now) {}
  HealthJudge(const PodRecord& pod, std::optional<HealthCheck> check, Time now);

  [[nodiscard]] bool has_passed() const { return has_passed_; }
  [[nodiscard]] bool is_unconfirmed() const { return unconfirmed_; }
  /// For `PodStatus::unpassed_check`.
  [[nodiscard]] const std::string& unpassed() const { return unpassed_; }

  [[nodiscard]] Step begin() const;
  [[nodiscard]] Step on_timer() const;
  [[nodiscard]] Step on_passed();
  /// A failure while the driver is not available, such as with the container engine down, is not the pod's. It also
  /// clears the count of failures.
  [[nodiscard]] Step on_failed(const std::string& cause, bool driver_available, Time now);
  /// The probe's result could not be learned. The count of failures stays as it is.
  [[nodiscard]] Step on_inconclusive() const { return {.wait = interval()}; }

 private:
  [[nodiscard]] Duration interval() const;

  std::optional<HealthCheck> check_;
  Time started_at_;
  bool has_passed_;
  bool unconfirmed_;
  bool passed_last_ = false;
  int failures_in_a_row_ = 0;
  std::string unpassed_;
};

}  // namespace berth::lifecycle
