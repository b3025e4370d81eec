#pragma once

#include <optional>
#include <string>

#include "control/state/cluster.h"

// Changes the counts of the deployments that have `autoscale`. A count rises when two checks in a row call for more,
// and falls when every check for `down_after` has called for fewer. Either way it takes the smallest step that any of
// those checks called for.
namespace berth {

/// Unset where no deployment has `autoscale`.
[[nodiscard]] std::optional<Time> next_autoscale_check(const Cluster& cluster);
void check_autoscaled(Cluster& cluster);

/// The spec as the cluster would keep it. Under `autoscale`, a deployment that exists keeps its count, as far as the
/// new bounds allow.
[[nodiscard]] Spec with_present_count(const Cluster& cluster, Spec spec);

/// Takes `autoscale` off a deployment that has returned to a version with which it cannot work.
void drop_unworkable_autoscale(Cluster& cluster, const Deployment& deployment);

struct AutoscaleSummary {
  /// The mean percent of their requests that its pods use. Unset where none is measured.
  std::optional<double> measured;
  /// A sentence that says what the count will do, and why.
  std::string note;
};

/// The deployment must have `autoscale`.
[[nodiscard]] AutoscaleSummary summarise_autoscale(const Cluster& cluster, const DeploymentEntry& deployment);

}  // namespace berth
