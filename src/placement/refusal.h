#pragma once

#include <compare>
#include <cstddef>

namespace berth {

/// The checks of the filter. Up to `MaxSkew` they are in the order in which they are made. The later ones are last so
/// that the others keep their numbers.
enum class Check {
  NotReady,
  Cordoned,
  Pool,
  Datacenter,
  Driver,
  Constraint,
  RequiredNode,
  PodLimit,
  Resource,
  Countable,
  Port,
  MaxPer,
  MaxSkew,
  AgentLevel,
  HostVolume,
  BorrowedVolume,
  Exclusive,
  GpuShare,
};

/// The first check that a node failed.
struct Refusal {
  Check check;
  /// Which constraint, mount, dimension, countable resource, port, cap or spread, counting from 0.
  std::size_t index = 0;

  /// Whether the node is eligible, and what stands in the way is other pods.
  [[nodiscard]] bool is_for_room() const {
    return (check >= Check::PodLimit && check <= Check::MaxSkew) || check >= Check::Exclusive;
  }
  auto operator<=>(const Refusal&) const = default;
};

}  // namespace berth
