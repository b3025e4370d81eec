#pragma once

#include <map>
#include <vector>

#include "agent/data_dir.h"
#include "model/protocol.h"

namespace berth::agent {

/// The named volumes that bind replicas to this node.
class Volumes {
 public:
  explicit Volumes(DataDir& data);

  /// Makes those of the pod's that are not there yet.
  [[nodiscard]] Result<> provide(const PodOrder& order);
  void remove(VolumeId id);

  [[nodiscard]] fs::path path_of(VolumeId id) const { return data_.volumes() / std::to_string(id); }
  /// Those that exist now.
  [[nodiscard]] std::vector<Volume> present() const;

 private:
  DataDir& data_;
  std::map<VolumeId, Volume> volumes_;
};

}  // namespace berth::agent
