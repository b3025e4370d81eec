#pragma once

#include <boost/container/small_vector.hpp>

#include <optional>
#include <vector>

#include "model/projects.h"
#include "placement/node_set.h"

namespace berth {

/// What the pods of one node would free by leaving it.
struct EvictableRoom {
  struct Level {
    int priority = 0;
    /// Of the pods of this priority and below: what they take in all, and the most that one takes of each resource.
    Amounts total{};
    Amounts largest{};
  };

  Amounts stopping{};
  bool has_stopping_pods = false;
  bool has_batch_pods = false;
  /// Lowest first.
  boost::container::small_vector<Level, 2> levels;
};

/// By node. Each entry is made when preemption needs it, and dropped when one of the node's pods changes.
using EvictableRooms = std::vector<std::optional<EvictableRoom>>;

}  // namespace berth
