#pragma once

#include <string_view>
#include <vector>

#include "os/descriptor.h"
#include "os/directories.h"

namespace berth::agent {

/// The cgroup of one run: a directory in each hierarchy that limits it, and none where it has no limits.
class Cgroup {
 public:
  /// Every directory's name starts with this. No other directory is ever emptied or removed.
  static constexpr std::string_view kPrefix = "berth-pod-";

  /// The cgroup that is recorded in a pod's directory.
  [[nodiscard]] static Cgroup of(const fs::path& pod_dir);
  /// Call this before making the directories, so that none exists that the next agent would not find.
  [[nodiscard]] static Result<> record(const fs::path& pod_dir, const std::vector<fs::path>& directories);

  [[nodiscard]] const std::vector<fs::path>& directories() const { return directories_; }
  /// A single-threaded process joins the cgroup by writing "0" to each of these.
  [[nodiscard]] Result<std::vector<Descriptor>> open_member_files() const;
  /// How many of its processes the kernel has killed for memory. 0 once it has been removed.
  [[nodiscard]] int memory_kills() const;
  /// Kills its processes, and removes it and its record. Returns false while any is still alive; call it again later.
  [[nodiscard]] bool remove() const;

 private:
  fs::path record_;
  std::vector<fs::path> directories_;
  /// The file that counts kills for memory, once it has been found. It is read every second.
  mutable fs::path kill_counter_;
};

/// The processes in one cgroup directory.
[[nodiscard]] std::vector<pid_t> members_of(const fs::path& directory);
/// Whether it is the top of the v2 hierarchy, which alone may hold both processes and children with controllers.
[[nodiscard]] bool is_root_cgroup(const fs::path& directory);
/// Whether a file such as `cgroup.controllers` names the controller.
[[nodiscard]] bool lists_controller(const fs::path& file, std::string_view controller);
/// Moves a process into a cgroup. On failure `errno` says why.
bool move_process(pid_t process, const fs::path& directory);
/// Writes to a file of a cgroup, which must exist. On failure `errno` says why.
[[nodiscard]] bool set_control(const fs::path& file, std::string_view value);

}  // namespace berth::agent
