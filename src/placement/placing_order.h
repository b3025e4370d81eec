#pragma once

#include <compare>
#include <cstdint>
#include <utility>
#include <vector>

#include "placement/placer.h"

// Which replica is placed next, and where. `place` and the server both take their steps from here.
namespace berth {

/// A deployment's place in the queue for nodes. Lower is served first.
struct QueuePosition {
  int priority = 0;
  /// Rises with each new deployment, so that of two with one priority the older is served first.
  std::uint64_t serial = 0;

  bool operator==(const QueuePosition&) const = default;
  std::strong_ordering operator<=>(const QueuePosition& other) const {
    return priority != other.priority ? other.priority <=> priority : serial <=> other.serial;
  }
};

/// Gives up to `count` interchangeable replicas the best node each, one after another, and stops at the first that
/// fits nowhere. Returns how many were placed.
/// `start(index, choice)` must reserve the pod in the fleet, and must not count it in the ranking.
template <class Start>
std::size_t place_replicas(Ranking& ranking, Sampler& sampler, std::size_t count, bool explain, Start start) {
  Placer placer(ranking, sampler, count);
  for (std::size_t index = 0; index < count; ++index) {
    std::optional<Choice> choice = placer.choose(explain);
    if (!choice) return index;
    start(index, *choice);
    placer.placed(choice->node);
  }
  return count;
}

/// The nodes on which a system deployment should have a pod, in the order in which they are served.
[[nodiscard]] inline std::vector<NodeId> system_nodes(Fleet& fleet, const Filter& filter) {
  std::vector<NodeId> nodes;
  for (const NodeId node : fleet.by_name()) {
    if (filter.eligible().has(node)) nodes.push_back(node);
  }
  return nodes;
}

/// Calls `try_start(pod)` once for each pod of a system deployment, in the order given. A pod whose node `max_skew` or
/// `neighbours` turns away is put off, since it may fit once other nodes have their pods.
/// `try_start` must reserve and count the pod if it fits on `node_of(pod)`.
template <class SystemPod, class NodeOf, class TryStart>
void place_system_pods(const Ranking& ranking, std::vector<SystemPod> pods, NodeOf node_of, TryStart try_start) {
  for (std::size_t before = 0; std::exchange(before, pods.size()) != pods.size();) {
    for (const SystemPod& pod : std::exchange(pods, {})) {
      if (ranking.skewed(node_of(pod)) || ranking.neighbours().refusal(node_of(pod))) {
        pods.push_back(pod);
      } else {
        try_start(pod);
      }
    }
  }
  for (const SystemPod& pod : pods) try_start(pod);
}

}  // namespace berth
