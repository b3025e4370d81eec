#pragma once

#include <string_view>
#include <vector>

#include "os/descriptor.h"
#include "os/directories.h"

namespace berth::agent {

/// The cgroup of one run: a directory in each hierarchy that limits it, and none where it has no limits.
class Cgroup {
 public:
  /// Of the directories' names. No other directory is ever emptied or removed.
  static constexpr std::string_view kPrefix = "berth-pod-";

  /// The one that is recorded in a pod's directory.
  [[nodiscard]] static Cgroup of(const fs::path& pod_dir);
  /// Comes before the directories are made, so that none exists which the next agent would not find.
  [[nodiscard]] static Result<> record(const fs::path& pod_dir, const std::vector<fs::path>& directories);

  [[nodiscard]] const std::vector<fs::path>& directories() const { return directories_; }
  /// A process with one thread enters by writing "0" to each.
  [[nodiscard]] Result<std::vector<Descriptor>> entrances() const;
  [[nodiscard]] bool has_killed_for_memory() const;
  /// Kills what is in it, and removes it and its record. False while something has yet to die: try again.
  [[nodiscard]] bool remove() const;

 private:
  fs::path record_;
  std::vector<fs::path> directories_;
};

/// The processes in one cgroup directory.
[[nodiscard]] std::vector<pid_t> members_of(const fs::path& directory);
/// Writes to a file of a cgroup, which must exist. On failure `errno` says why.
[[nodiscard]] bool set_control(const fs::path& file, std::string_view value);

}  // namespace berth::agent
