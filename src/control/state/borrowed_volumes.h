#pragma once

#include "control/state/cluster.h"

namespace berth {

/// The volume of another deployment that the template mounts. Null if it mounts none, or no node has that volume.
[[nodiscard]] inline const Volume* borrowed_volume(const Cluster& cluster, const Spec& spec, const PodTemplate& pod) {
  const Mount* mount = pod.borrowed_volume();
  const Volume* volume = mount == nullptr ? nullptr : cluster.binding(spec.project + '/' + mount->of, mount->replica);
  const bool is_there =
      volume != nullptr && volume->state != VolumeState::Missing && std::ranges::count(volume->names, mount->name) > 0;
  return is_there ? volume : nullptr;
}

/// The node that has it, for a Demand.
[[nodiscard]] inline NodeId lender_node(const Cluster& cluster, const Spec& spec, const PodTemplate& pod) {
  const Volume* volume = borrowed_volume(cluster, spec, pod);
  return volume == nullptr ? kNoNode : cluster.node(volume->node).id;
}

}  // namespace berth
