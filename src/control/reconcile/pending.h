#pragma once

#include <string>

#include "control/reconcile/pass.h"
#include "control/reconcile/placement_view.h"

namespace berth {

/// Places the pending holders that fit, or that can make room by preemption.
void place_pending(Pass& pass);

/// Why the pods of one deployment are pending, as things stand.
class PendingReasons {
 public:
  PendingReasons(Cluster& cluster, const DeploymentEntry& deployment) : cluster_(cluster), view_(cluster, deployment) {}

  [[nodiscard]] Shortage of(const Pod& pod);

 private:
  Cluster& cluster_;
  PlacementView view_;
  /// The reason that the pods without a node of their own share.
  std::optional<Shortage> common_;
};

}  // namespace berth
