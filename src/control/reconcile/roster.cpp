#include "control/reconcile/roster.h"

#include <algorithm>

namespace berth {
namespace {

/// Most often the numbers are those from 0 up, each once, and so each is its pod's place.
void sort_by_replica(std::vector<const Pod*>& pods) {
  std::vector<const Pod*> in_place(pods.size());
  for (const Pod* pod : pods) {
    if (static_cast<std::size_t>(pod->replica) >= pods.size() || std::exchange(in_place[pod->replica], pod) != nullptr)
      return void(std::ranges::sort(pods, {}, &Pod::replica));
  }
  pods = std::move(in_place);
}

}  // namespace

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
  if (!std::ranges::is_sorted(holders, {}, &Pod::replica)) sort_by_replica(holders);
  std::ranges::stable_sort(finished, {}, &Pod::since);
}

const Pod* Roster::holder(int replica) const {
  const auto found = std::ranges::lower_bound(holders, replica, {}, &Pod::replica);
  return found != holders.end() && (*found)->replica == replica ? *found : nullptr;
}

}  // namespace berth
