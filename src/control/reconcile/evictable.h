#pragma once

#include "control/state/cluster.h"

namespace berth {

/// A pod is evicted for its priority only by one whose priority is at least this much higher.
constexpr int kPriorityGap = 10;

/// Says which pods a deployment may evict to start `pods` more: those of a priority far enough below its own and, while
/// its project is within its guarantee, those of its priority or lower that other projects have borrowed.
///
/// A pod is spared if this deployment must be near it, or if another of no lower priority must and is about to start.
/// That one could else not start, its victims would come back, and they would all take turns for ever.
class Evictable {
 public:
  Evictable(const Cluster& cluster, const Spec& spec, int pods = 1);

  /// Whether there could be any.
  [[nodiscard]] bool any() const;
  /// No pod above this priority is evictable.
  [[nodiscard]] int highest_priority() const { return is_owed_ ? spec_.priority : spec_.priority - kPriorityGap; }
  /// Those on the node, in order of id. The ones that earlier calls gave count as gone, and larger pods are taken
  /// first.
  [[nodiscard]] std::vector<const Pod*> on(const NodeEntry& node);

 private:
  [[nodiscard]] bool take(const Pod& pod);
  [[nodiscard]] bool is_needed_nearby(const Spec& other);

  const Cluster& cluster_;
  const Spec& spec_;
  bool is_owed_;
  Usage taken_;
  /// The gangs that count as gone, by key.
  std::set<std::string> gangs_;
  /// The deployments whose needed neighbours are spared, once they have been looked for.
  std::set<const Spec*> starting_;
};

}  // namespace berth
