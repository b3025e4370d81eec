#pragma once

#include "agent/drivers/process/cgroup_mounts.h"
#include "model/result.h"

namespace berth::agent {

/// In v2 a cgroup that enables controllers for its children may hold no process, so Berth's own move to this child.
constexpr std::string_view kAgentCgroup = "berth-agent";

/// How a process came to be in its cgroup.
enum class CgroupOrigin {
  /// Berth asked systemd for it.
  PodsScope,
  /// It is some other unit of systemd's, such as a service or a terminal.
  OtherUnit,
  /// There is no systemd.
  Unmanaged,
};

/// The cgroup under which pods may be limited by the controller: that of the process whose directory in /proc is
/// `self`, or its parent if that is kAgentCgroup. Fails unless it was given to Berth, since being writable is not
/// enough.
[[nodiscard]] Result<OwnCgroup> given_cgroup(const fs::path& self, std::string_view controller, CgroupOrigin origin);

}  // namespace berth::agent
