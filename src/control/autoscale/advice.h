#pragma once

#include "control/state/cluster.h"

// The count of replicas that a deployment's use of CPU calls for at one moment. `autoscaler.h` acts on it over time.
namespace berth {

/// The time between two checks of the autoscaler. It spans two heartbeats, so that each check has new measurements.
[[nodiscard]] inline Duration autoscale_interval(const Config& config) { return 2 * config.liveness.heartbeat; }

struct CpuReading {
  /// The pods whose use counts: healthy, warmed up, and measured since the last check.
  int measured = 0;
  /// The other pods that have been given to a node.
  int unknown = 0;
  /// The sum, over the measured pods, of the percent of its own request that each uses.
  double total = 0;

  /// Some pod must be measured.
  [[nodiscard]] double mean() const { return total / measured; }
};

struct ScalingAdvice {
  enum class Finding {
    /// The deployment is stopped or removed, or was found after a restore.
    Suspended,
    NothingMeasured,
    WithinBand,
    // Above the band:
    Grow,
    AtMaximum,
    /// The replicas that are not measured would bring use down far enough if they took their share.
    AwaitsPods,
    // Below the band:
    Shrink,
    AtMinimum,
    Updating,
    NoneToSpare,
  };

  Finding finding = Finding::Suspended;
  /// The present count, unless the finding is Grow or Shrink.
  int replicas = 0;
  CpuReading reading;
};

/// The deployment must have `autoscale`. What is not known never argues for a change: a pod whose use does not count is
/// taken as idle when growing, and as needed when shrinking.
[[nodiscard]] ScalingAdvice advise_scaling(const Cluster& cluster, const DeploymentEntry& deployment);

}  // namespace berth
