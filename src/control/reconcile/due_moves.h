#pragma once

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

/// The moves that a new version, a drain or a hard rule calls for and that have not begun, unhealthy pods first.
[[nodiscard]] std::vector<DueMove> due_moves(ReconcilePass& pass, const Roster& roster);

}  // namespace berth
