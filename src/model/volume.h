#pragma once

#include <string>
#include <vector>

#include "model/names.h"
#include "model/pod.h"

namespace berth {

enum class VolumeState {
  /// A pod has been placed to make it, and the agent has not reported it yet.
  Claimed,
  Present,
  /// It was there, and the agent no longer has it.
  Missing,
  /// The replica was moved elsewhere without its data. The data is kept, but no longer ties the replica to the node.
  Abandoned,
  Deleting,
};
template <>
inline constexpr auto kNames<VolumeState> = names("claimed", "present", "missing", "abandoned", "deleting");

/// The named volumes of one replica on one node.
struct Volume {
  VolumeId id = 0;
  /// The deployment's key. The volume outlives the deployment.
  std::string deployment;
  int replica = 0;
  std::vector<std::string> names;
  std::string node;
  VolumeState state = VolumeState::Claimed;

  /// Whether it ties its replica to its node.
  [[nodiscard]] bool binds() const { return state < VolumeState::Abandoned; }
  bool operator==(const Volume&) const = default;
};

}  // namespace berth
