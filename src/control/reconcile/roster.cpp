#include "control/reconcile/roster.h"

#include <algorithm>

#include "control/reconcile/sort_pods.h"

namespace berth {
namespace {

/// Most often the numbers are those from 0 up, each once, and so each is its pod's place.
void sort_by_replica(std::vector<const Pod*>& pods) {
  if (std::ranges::is_sorted(pods, {}, &Pod::replica)) return;
  std::vector<const Pod*> in_place(pods.size());
  for (const Pod* pod : pods) {
    if (static_cast<std::size_t>(pod->replica) >= pods.size() || std::exchange(in_place[pod->replica], pod) != nullptr)
      return sort_by(pods, [](const Pod* each) { return each->replica; });
  }
  pods = std::move(in_place);
}

const Pod* find_replica(const std::vector<const Pod*>& pods, int replica) {
  const auto found = std::ranges::lower_bound(pods, replica, {}, &Pod::replica);
  return found != pods.end() && (*found)->replica == replica ? *found : nullptr;
}

}  // namespace

ShortRoster::ShortRoster(const Cluster& cluster, const DeploymentEntry& deployment)
    : steady_holders(deployment.pods.size() - deployment.unsteady.size() - deployment.backlog.size()),
      backlog(deployment.backlog.size()) {
  unsteady_holders.reserve(deployment.unsteady.size());
  for (const PodId id : deployment.unsteady) {
    cluster.count_steps(1);
    const Pod& pod = cluster.pod(id);
    if (is_holder(pod)) {
      unsteady_holders.push_back(&pod);
    } else if (pod.state == PodState::Stopping) {
      ++stopping;
    } else {
      (pod.finished() && !pod.conclusive ? finished : incoming).push_back(&pod);
    }
    if (pod.arriving) arriving.push_back(id);
  }
  sort_by_replica(unsteady_holders);
  cluster.count_steps(unsteady_holders.size());
  if (!std::ranges::is_sorted(finished, {}, &Pod::since)) std::ranges::stable_sort(finished, {}, &Pod::since);
}

const Pod* ShortRoster::unsteady_holder(int replica) const { return find_replica(unsteady_holders, replica); }

Roster::Roster(const Cluster& cluster, const DeploymentEntry& deployment)
    : ShortRoster(cluster, deployment), holders(unsteady_holders) {
  if (count_of_holders() == holders.size()) return;
  holders = cluster.pods(deployment.pods);
  std::erase_if(holders, [&](const Pod* pod) {
    cluster.count_steps(1);
    return !is_holder(*pod);
  });
  sort_by_replica(holders);
}

const Pod* Roster::holder(int replica) const { return find_replica(holders, replica); }

std::vector<const Pod*> pending_holders(const Cluster& cluster, const DeploymentEntry& deployment,
                                        const ShortRoster& roster) {
  std::vector<const Pod*> pods;
  std::ranges::copy_if(roster.unsteady_holders, std::back_inserter(pods), &Pod::pending);
  const auto listed = std::ssize(pods);
  for (const auto& [replica, id] : deployment.backlog.in_order) pods.push_back(&cluster.pod(id));
  std::ranges::inplace_merge(pods, pods.begin() + listed, {}, &Pod::replica);
  return pods;
}

}  // namespace berth
