#pragma once

#include <unordered_map>

#include "placement/node_set.h"

namespace berth {

/// The pods on one node that matter to one deployment.
struct Presence {
  /// Its own pods, in any live state.
  int live = 0;
  /// Those of them that are not stopping, being moved or of an older version.
  int staying = 0;
  /// The staying pods of its anti-affinity group, its own among them.
  int group = 0;
};

/// Only the nodes that have such pods.
using Census = std::unordered_map<NodeId, Presence>;

}  // namespace berth
