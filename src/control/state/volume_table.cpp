#include "control/state/volume_table.h"

namespace berth {

const Volume* VolumeTable::binding(const std::string& deployment, int replica) const {
  const VolumeId* id = find_in(bindings_, std::pair(deployment, replica));
  return id == nullptr ? nullptr : &volumes_.at(*id);
}

void VolumeTable::set(VolumeId id, Volume* volume) {
  if (const Volume* before = find_record(id)) index(*before, false);
  if (volume == nullptr) {
    volumes_.erase(id);
  } else {
    index(volumes_[id] = std::move(*volume), true);
  }
}

void VolumeTable::index(const Volume& volume, bool present) {
  set_member(nodes_.at(volume.node).volumes, volume.id, present);
  if (!volume.binds()) return;
  if (present) {
    bindings_[{volume.deployment, volume.replica}] = volume.id;
  } else {
    bindings_.erase({volume.deployment, volume.replica});
  }
}

}  // namespace berth
