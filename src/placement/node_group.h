#pragma once

#include <array>
#include <string>

#include "placement/fleet.h"

namespace berth {

/// Some nodes, as a sentence mentions them: by name if they are few, and else by number.
struct NodeGroup {
  static constexpr std::size_t kMostNamed = 3;

  std::size_t count = 0;
  std::array<NodeId, kMostNamed> first{};

  void add(NodeId node) {
    if (count < kMostNamed) first[count] = node;
    ++count;
  }
  /// `a`, `a and b`, `a, b and c` or `4 nodes`.
  [[nodiscard]] std::string names(const Fleet& fleet) const;
};

}  // namespace berth
