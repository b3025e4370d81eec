#pragma once

#include <functional>
#include <string>
#include <vector>

#include "control/reconcile/pass.h"

namespace berth {

/// A running pod that should be replaced by another.
struct DueMove {
  const Pod* pod;
  Cause cause;
  /// What calls for it, where that is a drain or a rule.
  std::string why;
};

/// The moves that a new version, a drain or a hard rule calls for and that have not begun, unhealthy pods first. Where
/// all are for a new version, the list may stop after `enough` of the healthy pods.
[[nodiscard]] std::vector<DueMove> due_moves(ReconcilePass& pass, std::size_t enough = SIZE_MAX);

/// Goes through each outdated version's steady pods in order of replica, until `visit` returns false for that version.
void for_each_outdated_steady_pod(ReconcilePass& pass, const std::function<bool(const Pod&)>& visit);

}  // namespace berth
