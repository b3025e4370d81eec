#include "control/requests/history.h"

#include <fmt/format.h>

#include "control/reconcile/rollout.h"
#include "control/requests/deployment_requests.h"

namespace berth {

std::vector<int> listed_versions(const Deployment& deployment) {
  std::set<int> versions(deployment.completed.begin(), deployment.completed.end());
  versions.insert(deployment.version);
  for (const auto& [version, author] : deployment.authors) versions.insert(version);
  return {versions.begin(), versions.end()};
}

Result<> roll_back_to(Cluster& cluster, const Deployment& deployment, int version) {
  const std::string name(short_key(deployment.spec.key()));
  const std::vector<int> listed = listed_versions(deployment);
  if (std::ranges::count(listed, version) == 0)
    return fail(ErrorCode::NotFound, "{} has no version {}; it keeps {}", name, version, fmt::join(listed, ", "));
  if (version == deployment.version) return fail(ErrorCode::Conflict, "{} is at version {} already", name, version);
  if (std::ranges::count(deployment.completed, version) > 0) {
    return_to_completed(cluster, deployment, version);
    return {};
  }
  if (deployment.pod(version) == deployment.spec.pod)
    return fail(ErrorCode::Conflict, "version {} of {} is the same as the present one", version, name);
  if (deployment.stopped) return fail(ErrorCode::Conflict, "{} is stopped; start it first", name);
  Spec spec = deployment.spec;
  spec.pod = deployment.pod(version);
  return deploy(cluster, {&spec, 1}).map([](const auto& /*effects*/) {});
}

}  // namespace berth
