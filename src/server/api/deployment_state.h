#pragma once

#include <string_view>

#include "control/requests/summary.h"
#include "model/names.h"

namespace berth {

/// Whether a deployment has got to where it is going, and if not, whether waiting could still get it there.
enum class DeploymentOutcome {
  InProgress,
  /// Nothing is being updated or moved, and each replica is ready or has no node to go to.
  Settled,
  UpdateFailed,
  Stopped,
  /// A pod has failed for good.
  Failed,
  Crashing,
  /// Its canaries are healthy, and nothing more happens until they are promoted.
  AwaitsPromotion,
};
template <>
inline constexpr auto kNames<DeploymentOutcome> =
    names("in_progress", "settled", "update_failed", "stopped", "failed", "crashing", "awaits_promotion");

/// The server's judgement of a deployment. Clients read it from the API, and do not work it out from the counts.
struct DeploymentState {
  /// For people: in a word or two, the first thing that keeps it from being healthy.
  std::string_view summary;
  /// For programs that wait, such as `berth deploy --wait`.
  DeploymentOutcome outcome = DeploymentOutcome::InProgress;
  /// The replicas that have succeeded and, unless it is a batch, those that are healthy.
  int ready = 0;
};

[[nodiscard]] DeploymentState deployment_state(const DeploymentEntry& entry, const Progress& progress);

}  // namespace berth
