#include "agent/drivers/process/given_cgroup.h"

#include <sys/stat.h>

#include <algorithm>

#include "agent/drivers/process/cgroup.h"
#include "model/text.h"
#include "os/system_error.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

bool is_owned(const fs::path& directory) {
  struct stat status {};
  return stat(directory.c_str(), &status) == 0 && status.st_uid == geteuid();
}

/// Whether it is this process, or in the session of a shim or of their launcher.
bool is_berths(pid_t pid) {
  return pid == getpid() || read_file(fmt::format("/proc/{}/comm", getsid(pid))).value_or("").starts_with("berth-");
}

Result<> check_given(const OwnCgroup& cgroup, CgroupOrigin origin) {
  const fs::path& directory = cgroup.directory;
  // systemd delegates a unit to its user by making the user its owner.
  if (origin == CgroupOrigin::OtherUnit && (!is_owned(directory) || is_owned(directory.parent_path())))
    return invalid("{} is not delegated to Berth", directory.string());
  const bool moves_members = cgroup.unified && !is_root_cgroup(directory);
  if (origin != CgroupOrigin::PodsScope && moves_members && !std::ranges::all_of(members_of(directory), is_berths))
    return invalid("{} holds other programs too; start Berth in a cgroup of its own", directory.string());
  return access(directory.c_str(), W_OK) == 0 ? Result<>() : cannot("write", directory.string());
}

}  // namespace

Result<OwnCgroup> given_cgroup(const fs::path& self, std::string_view controller, CgroupOrigin origin) {
  std::optional<OwnCgroup> cgroup = own_cgroup(self, controller);
  if (!cgroup) return invalid("no cgroup hierarchy has that controller");
  fs::path& directory = cgroup->directory;
  if (cgroup->unified && directory.filename() == kAgentCgroup) directory = directory.parent_path();
  if (auto given = check_given(*cgroup, origin); !given) return propagate(given);
  if (cgroup->unified && !lists_controller(directory / "cgroup.controllers", controller))
    return invalid("{} has not been given that controller", directory.string());
  return *cgroup;
}

}  // namespace berth::agent
