#pragma once

#include <optional>
#include <string_view>

#include "os/directories.h"

namespace berth::agent {

/// The cgroup that a process is in, in one hierarchy.
struct OwnCgroup {
  fs::path directory;
  /// The hierarchy is cgroup v2.
  bool unified = false;
};

/// Finds a process's cgroup in the hierarchy that has the controller, if one is mounted. `self` is the process's
/// directory in /proc.
[[nodiscard]] std::optional<OwnCgroup> own_cgroup(const fs::path& self, std::string_view controller);

}  // namespace berth::agent
