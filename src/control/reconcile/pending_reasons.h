#pragma once

#include <optional>

#include "control/reconcile/placement_view.h"

namespace berth {

/// Explains why a deployment's pods are pending. The cluster must not change while it exists.
class PendingReasons {
 public:
  PendingReasons(Cluster& cluster, const DeploymentEntry& deployment) : cluster_(cluster), view_(cluster, deployment) {}

  [[nodiscard]] Shortage of(const Pod& pod);
  /// The same with its `remedy`, which costs more to find.
  [[nodiscard]] Shortage with_remedy(const Pod& pod);

 private:
  /// Its message is empty if neither `parallelism` nor a quota holds new pods back.
  [[nodiscard]] Shortage why_not_admitted();
  [[nodiscard]] Shortage why_no_node();

  Cluster& cluster_;
  PlacementView view_;
  /// The reason for all the pods that may take any node, once it has been worked out.
  std::optional<Shortage> common_;
  std::optional<Shortage> admission_;
};

}  // namespace berth
