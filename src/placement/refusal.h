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
  AnyOf,
  EvictingTaint,
  Taint,
  Attachment,
  Neighbour,
};

/// The first check that a node failed.
struct Refusal {
  Check check;
  /// Which constraint, mount, dimension, countable resource, port, cap, spread, taint, attachment or tally of
  /// neighbours, counting from 0.
  std::size_t index = 0;

  /// Whether the node is eligible, and what stands in the way is other pods.
  [[nodiscard]] bool is_for_room() const {
    return (check >= Check::PodLimit && check <= Check::MaxSkew) || check == Check::Exclusive ||
           check == Check::GpuShare || check == Check::Neighbour;
  }
  auto operator<=>(const Refusal&) const = default;
};

}  // namespace berth
