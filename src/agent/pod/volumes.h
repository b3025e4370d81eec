#pragma once

#include <map>
#include <vector>

#include "agent/data_dir.h"
#include "model/protocol.h"
#include "os/directories.h"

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

/// Sets who may use a volume's directory. For a container anyone may, whatever user the image has, and the parent keeps
/// the host's other users out. For a process the parent lets them through, and the directory keeps them out.
[[nodiscard]] Result<> set_access(const fs::path& volume, Driver driver);

}  // namespace berth::agent
