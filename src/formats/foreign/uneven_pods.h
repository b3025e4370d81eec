#pragma once

#include <utility>

#include "model/node.h"

// In a snapshot, a pod may take more or less than its deployment asks for now. Its node's `used` makes up for that.
namespace berth {

inline void count_difference(NodeSpec& node, const Resources& taken, const Resources& asked) {
  node.used.add(taken);
  node.used.add(asked, -1);
}

/// To be called once all pods are counted. `used` cannot be negative, so any shortfall is added to the capacity.
inline void settle_differences(NodeSpec& node) {
  for (const Dimension d : kDimensions) {
    if (node.used[d] < 0) node.machine.capacity[d] -= std::exchange(node.used[d], 0);
  }
  for (auto& [name, count] : node.used.countable) {
    if (count < 0) node.machine.capacity.countable[name] -= std::exchange(count, 0);
  }
  std::erase_if(node.used.countable, [](const auto& resource) { return resource.second == 0; });
}

}  // namespace berth
