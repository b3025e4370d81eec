#include "control/reconcile/roster.h"

#include <algorithm>

namespace berth {

Roster::Roster(const Cluster& cluster, const DeploymentEntry& deployment) {
  holders.reserve(deployment.pods.size());
  for (const PodId id : deployment.pods) {
    const Pod& pod = cluster.pod(id);
    if (pod.state == PodState::Stopping) {
      ++stopping;
    } else if (pod.finished() && !pod.conclusive) {
      finished.push_back(&pod);
    } else {
      (pod.replaces == 0 ? holders : incoming).push_back(&pod);
    }
    if (pod.arriving) arriving.push_back(id);
  }
  if (!std::ranges::is_sorted(holders, {}, &Pod::replica)) std::ranges::sort(holders, {}, &Pod::replica);
  std::ranges::stable_sort(finished, {}, &Pod::since);
}

const Pod* Roster::holder(int replica) const {
  const auto found = std::ranges::lower_bound(holders, replica, {}, &Pod::replica);
  return found != holders.end() && (*found)->replica == replica ? *found : nullptr;
}

}  // namespace berth
