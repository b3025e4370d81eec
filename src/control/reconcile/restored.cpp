#include "control/reconcile/restored.h"

#include <algorithm>

namespace berth {
namespace {

/// Longer than any agent waits between two attempts to connect.
constexpr Duration kTimeToConnect = 5s;

}  // namespace

bool awaits_reports(ReconcilePass& pass, const Pod& pod) {
  if (!pass.reached(pod.since + kTimeToConnect)) return true;
  const auto unheard = [](const NodeEntry* node) {
    return node->record.restored && node->record.role == Role::Worker && node->record.status != NodeStatus::Dead;
  };
  return std::ranges::any_of(pass.cluster.nodes(), unheard) && !pass.reached(pass.now() + 1s);
}

}  // namespace berth
