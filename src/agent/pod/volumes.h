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

  /// Creates the pod's volumes that do not exist yet. Fails if the directory of their id holds another replica's data.
  [[nodiscard]] Result<> provide(const PodOrder& order);
  /// Writes the record of the pod's volumes anew, if it was found damaged or missing.
  void mend(const PodOrder& order);
  /// Deletes the data. A failure is logged.
  void remove(VolumeId id);

  [[nodiscard]] fs::path path_of(VolumeId id) const { return data_.volumes() / std::to_string(id); }
  /// The volumes whose directories exist now.
  [[nodiscard]] std::vector<Volume> present() const;
  /// One for each directory whose record is damaged or missing. Its data is kept, and is not `present`.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  DataDir& data_;
  std::map<VolumeId, Volume> volumes_;
  /// What is wrong with each record that could not be read.
  std::map<VolumeId, std::string> damaged_;
};

/// Who must be able to write a pod's volumes.
enum class VolumeUsers {
  /// An image may have any user, so the volume is open to all, and its parent keeps the host's other users out.
  Containers,
  /// The volume is that user's alone, and its parent lets every user through.
  OneUser,
  /// Tasks that are processes of different users, or processes and containers. Both are open.
  Several,
};

/// Sets the permissions of a volume's directory and its parent.
[[nodiscard]] Result<> set_access(const fs::path& volume, VolumeUsers users);

}  // namespace berth::agent
