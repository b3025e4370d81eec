#pragma once

#include <string>

#include "control/outlook.h"
#include "control/pass.h"

namespace berth {

/// Places the pending holders that fit, or that can make room by preemption.
void place_pending(Pass& pass);

/// Why the pods of one deployment are pending, as things stand.
class PendingReasons {
 public:
  PendingReasons(Cluster& cluster, const DeploymentEntry& deployment)
      : cluster_(cluster), outlook_(cluster, deployment) {}

  [[nodiscard]] Shortage of(const Pod& pod);

 private:
  Cluster& cluster_;
  Outlook outlook_;
  /// The reason that the pods without a node of their own share.
  std::optional<Shortage> common_;
};

}  // namespace berth
