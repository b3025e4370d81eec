#pragma once

#include <optional>
#include <string>

#include "model/spec.h"

// What `autoscale` demands of a spec.
namespace berth {

constexpr int kMostAutoscaledReplicas = 1000;
/// Use that is within this many percent of the target, either way, changes nothing.
constexpr int kAutoscaleTolerance = 10;

/// The ends of the band around the target, in percent of a pod's CPU request.
[[nodiscard]] inline double top_of_band(const Autoscale& policy) {
  return policy.cpu * (100 + kAutoscaleTolerance) / 100.0;
}
[[nodiscard]] inline double bottom_of_band(const Autoscale& policy) {
  return policy.cpu * (100 - kAutoscaleTolerance) / 100.0;
}

/// The most CPU that a running pod may use, with the tasks that run beside its main program. Unset is no limit.
[[nodiscard]] std::optional<Millicores> cpu_limit_of(const PodTemplate& pod);

/// Why the policy cannot work for such pods, as words that follow "autoscale"; or empty if it can.
[[nodiscard]] std::string autoscale_obstacle(const Autoscale& policy, const PodTemplate& pod);

}  // namespace berth
