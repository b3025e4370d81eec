#pragma once

#include <string>
#include <vector>

#include "agent/drivers/driver.h"
#include "os/directories.h"

namespace berth::agent {

/// Gives a process the host's file system with further mounts, at paths that need not exist on the host. In a mount
/// namespace of its own, each directory on the way to a mount is rebuilt in memory from binds of its entries. So
/// nothing is made on the host, and what the process makes directly in such a directory is its alone.
class PrivateRoot {
 public:
  /// `stage` is an existing directory that only the agent can change. Fails if one mount is within another.
  [[nodiscard]] static Result<PrivateRoot> plan(const std::vector<Bind>& mounts, const fs::path& stage);

  /// For a child between fork and exec: it allocates nothing. On failure `errno` says why. With no mounts it does
  /// nothing.
  [[nodiscard]] bool enter() const;

 private:
  struct Step {
    enum class Kind { Directory, Link, Mount };

    Kind kind;
    /// What a link points to, or what is mounted.
    std::string source;
    std::string target;
    mode_t mode = 0;
    bool readonly = false;
  };

  void rebuild(const fs::path& directory, const std::vector<Bind>& mounts);
  void add_mount(const fs::path& source, const fs::path& path, bool readonly);

  std::string stage_;
  std::vector<Step> steps_;
};

}  // namespace berth::agent
