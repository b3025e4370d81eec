#pragma once

#include "control/requests/summary.h"

namespace berth {

/// A deployment that has pending replicas.
struct QueueEntry {
  const DeploymentEntry* deployment;
  Progress progress;
  std::optional<Time> since;
  /// The nodes on which room is kept for it.
  std::vector<std::string> kept_on;
};

/// In the order in which room would be offered to them now.
[[nodiscard]] std::vector<QueueEntry> queue_of(const Cluster& cluster);

/// A suggestion of `least_waste`, if a pod waits for GPUs while enough are free; or empty.
[[nodiscard]] std::string gpu_advice(Cluster& cluster);

}  // namespace berth
