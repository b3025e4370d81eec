#pragma once

#include "control/reconcile/roster.h"
#include "control/state/versions.h"

// How many more pods a deployment may start, whatever room there is.
namespace berth {

[[nodiscard]] inline Amounts request_of(const Deployment& deployment, int pods = 1) {
  return amounts_of(wanted_template(deployment).resources, pods);
}

[[nodiscard]] inline std::size_t within_quota(const Cluster& cluster, const Deployment& deployment) {
  return cluster.shares().within_quota(deployment.spec.project, request_of(deployment));
}

[[nodiscard]] inline std::size_t within_parallelism(const Spec& spec, const ShortRoster& roster) {
  if (spec.parallelism == 0) return kNoLimit;
  const auto running = roster.stopping + static_cast<std::ptrdiff_t>(roster.steady_holders) +
                       std::ranges::count_if(roster.unsteady_holders, [](const Pod* pod) { return takes_room(*pod); });
  return std::max<std::ptrdiff_t>(0, spec.parallelism - running);
}

/// Why the project's quota does not let `pods` of the deployment take the place of `old`; or empty if it does. What
/// asks for no more than before is always let through.
[[nodiscard]] inline std::string quota_obstacle(const Cluster& cluster, const Deployment& deployment, int pods,
                                                std::span<const Pod* const> old) {
  Amounts growth = request_of(deployment, pods);
  for (const Pod* pod : old)
    add_to(growth, amounts_of(cluster.template_of(*pod).resources), counts_for_its_project(*pod) ? -1 : 0);
  return cluster.shares().describe_quota(deployment.spec.project, growth);
}

}  // namespace berth
