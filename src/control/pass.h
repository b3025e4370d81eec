#pragma once

#include <algorithm>
#include <optional>

#include "control/cluster.h"

namespace berth {

/// One look at one deployment. Its steps note here what should bring about the next.
struct Pass {
  Cluster& cluster;
  DeploymentEntry& entry;
  std::optional<Time> alarm;
  Awaits awaits = Awaits::Nothing;
  /// Whether a pod that becomes healthy could let something go on.
  bool busy = false;

  [[nodiscard]] const Deployment& deployment() const { return entry.record; }
  [[nodiscard]] const Spec& spec() const { return entry.record.spec; }
  [[nodiscard]] Time now() const { return cluster.now(); }

  /// Whether the time has come. If not, the deployment is looked at again when it does.
  bool reached(Time time) {
    if (time > now()) alarm = std::min(alarm.value_or(time), time);
    return time <= now();
  }
  void await(Awaits change) { awaits = std::max(awaits, change); }
};

}  // namespace berth
