#pragma once

#include <compare>
#include <optional>

#include "control/state/cluster.h"

namespace berth {

/// The least that an eviction on one node can cost, judged by CPU, memory and GPUs alone.
struct EvictionBound {
  int highest_priority = 0;
  std::size_t victims = 0;

  auto operator<=>(const EvictionBound&) const = default;
};

[[nodiscard]] const EvictableRoom& evictable_room_on(Cluster& cluster, NodeId node);
/// Nullopt where the request would not fit even without all the pods up to that priority.
[[nodiscard]] std::optional<EvictionBound> least_eviction(const EvictableRoom& room, const Occupancy& node,
                                                          const Amounts& request, int highest_priority);

}  // namespace berth
