#pragma once

#include <optional>

#include "agent/drivers/driver.h"
#include "agent/drivers/process/cgroup_mounts.h"
#include "os/directories.h"

namespace berth::agent {

/// Makes the cgroups that limit pods, below the one that the agent was started in. If it is not allowed to, it logs
/// why, once, and the pods run without limits.
///
/// In v2 a cgroup that enables controllers for its children may hold no process, so its processes are moved to a child,
/// kAgentCgroup. An agent that is started in that child (by systemd's `DelegateSubgroup=`, say) makes the cgroups
/// beside it.
class Limiter {
 public:
  static constexpr std::string_view kAgentCgroup = "berth-agent";

  /// `self` is this process's directory in /proc.
  explicit Limiter(const fs::path& self = "/proc/self");
  /// Under systemd the next agent starts in the service's cgroup, which must then be able to hold a process. So there
  /// this disables the controllers again, and the limits lapse until the next agent calls `renew`.
  ~Limiter();
  Limiter(const Limiter&) = delete;
  Limiter& operator=(const Limiter&) = delete;

  /// Makes the cgroup for a run, which `Cgroup::of` then finds.
  void prepare(const fs::path& pod_dir, const Launch& launch);
  /// Sets the limits of a run that an earlier agent started.
  void renew(const fs::path& pod_dir, const Launch& launch);

 private:
  struct Controller {
    std::string_view name;
    /// Where pods' cgroups are made.
    std::optional<OwnCgroup> parent;
  };

  [[nodiscard]] std::vector<const Controller*> needed_by(const Launch& launch) const;
  [[nodiscard]] Result<> limit(const Controller& controller, const fs::path& name, const Launch& launch);
  void warn_once(const Controller& controller, const Error& error);

  Controller memory_{"memory"};
  Controller cpu_{"cpu"};
  /// The v2 cgroup of the systemd service that this process was started in, if it was.
  fs::path service_;
  bool enabled_controllers_ = false;
  bool warned_ = false;
};

}  // namespace berth::agent
