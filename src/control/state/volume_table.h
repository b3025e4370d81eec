#pragma once

#include <map>
#include <string>
#include <utility>

#include "control/state/node_table.h"
#include "model/volume.h"

namespace berth {

/// A cluster's volumes, by id. It lists each volume under its node.
class VolumeTable : public Table<VolumeId, Volume> {
 public:
  explicit VolumeTable(NodeTable& nodes) : nodes_(nodes) {}

  [[nodiscard]] static VolumeId key_of(const Volume& volume) { return volume.id; }
  [[nodiscard]] const Volume* find_record(VolumeId id) const { return find_in(volumes_, id); }
  void set(VolumeId id, Volume* volume);

  [[nodiscard]] const std::map<VolumeId, Volume>& all() const { return volumes_; }
  /// The volume that ties the replica to a node, or null.
  [[nodiscard]] const Volume* binding(const std::string& deployment, int replica) const;

 private:
  void index(const Volume& volume, bool present);

  NodeTable& nodes_;
  std::map<VolumeId, Volume> volumes_;
  /// By deployment and replica.
  std::map<std::pair<std::string, int>, VolumeId> bindings_;
};

}  // namespace berth
