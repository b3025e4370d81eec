#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/names.h"
#include "model/spec.h"

namespace berth {

enum class Rollout { Complete, Updating, Reverting, Failed };
template <>
inline constexpr auto kNames<Rollout> = names("complete", "updating", "reverting", "failed");

/// A deployment in a cluster, as it is stored.
struct Deployment {
  /// Its `pod` is that of `version`.
  Spec spec;
  /// Deployments of one priority are placed in this order.
  std::uint64_t serial = 0;
  int version = 0;
  int highest_version = 0;
  /// Every version that a pod has or that can be returned to.
  std::map<int, std::shared_ptr<const PodTemplate>> templates;
  /// The versions whose rollout completed, oldest first.
  std::vector<int> completed;

  Rollout rollout = Rollout::Updating;
  /// Why the last update failed, until the next one.
  std::string failure;
  /// Pods that had started by then belong to the update, and can still fail it.
  std::optional<Time> watched_until;
  /// Since when the update has had nowhere to put a pod.
  std::optional<Time> stalled_since;

  bool stopped = false;
  /// It is gone for users, and is kept only until its pods have stopped.
  bool removed = false;
  /// It has pods that a restored backup did not know, and leaves them as they are until it is next changed.
  bool recovered = false;

  [[nodiscard]] bool wants_pods() const { return !stopped && !removed; }
  /// The version of new pods. After a failed update, that is the last one that completed.
  [[nodiscard]] int version_to_run() const {
    return rollout == Rollout::Failed && !completed.empty() ? completed.back() : version;
  }
  [[nodiscard]] const PodTemplate& pod(int of_version) const { return *templates.at(of_version); }
  bool operator==(const Deployment&) const = default;
};

}  // namespace berth
