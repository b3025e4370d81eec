#pragma once

#include <algorithm>
#include <optional>

#include "model/protocol.h"

namespace berth {

/// How long a pod must be healthy for its earlier crashes to be forgiven.
constexpr Duration kForgivenAfter = 10min;
/// The crashes in a row after which a pod leaves its node, a move is given up and an update fails.
constexpr int kCrashesToGiveUp = 3;
/// How long a pod without a health check must run to be healthy.
constexpr Duration kHealthyAfter = 1s;

/// The wait before the next start: from 1 s, doubling, to 5 minutes.
[[nodiscard]] inline Duration backoff(int crashes_in_a_row) {
  if (crashes_in_a_row <= 0) return {};
  return std::min<Duration>(5min, Duration(1s) * (1 << std::min(crashes_in_a_row - 1, 16)));
}

/// The restart policy of one pod. Agents and the simulator both follow it.
struct RestartState {
  /// Whether the inherited crashes no longer lengthen the wait.
  bool forgiven = false;

  /// Brings the status up to date after the pod's program ends. Returns the wait before it starts again, if it does.
  std::optional<Duration> ended(const PodOrder& order, PodStatus& status, bool succeeded, Duration healthy_for) {
    const PodTemplate& pod = *order.pod;
    status.healthy = false;
    if (succeeded && pod.restart != RestartPolicy::Always) {
      status.state = PodState::Succeeded;
      return std::nullopt;
    }
    if (healthy_for >= kForgivenAfter) {
      forgiven = true;
      status.crashes.in_a_row = 0;
    }
    ++status.crashes.total;
    ++status.crashes.in_a_row;
    const bool out_of_retries = order.kind == Kind::Batch && order.inherited.total + status.crashes.total > pod.retries;
    if (pod.restart == RestartPolicy::Never || out_of_retries) {
      status.state = PodState::Failed;
      return std::nullopt;
    }
    const int in_a_row = status.crashes.in_a_row + (forgiven ? 0 : order.inherited.in_a_row);
    status.state = in_a_row > 1 ? PodState::CrashLoopBackoff : PodState::Restarting;
    return backoff(in_a_row);
  }
};

}  // namespace berth
