#pragma once

#include "agent/drivers/driver.h"
#include "agent/drivers/process/given_cgroup.h"
#include "os/directories.h"

namespace berth::agent {

/// Makes the cgroups that limit pods, below the `given_cgroup`. Where there is none, it logs why, once, and the pods
/// run without limits.
class Limiter {
 public:
  /// `self` is the directory in /proc of the process that starts the shims. `note` is added to the warning.
  Limiter(const fs::path& self, CgroupOrigin origin, std::string note = "");
  /// In a delegated service, the next agent starts in the service's cgroup, which must then be able to hold a process.
  /// So there this disables the controllers again, and the limits lapse until the next agent calls `renew`.
  ~Limiter();
  Limiter(const Limiter&) = delete;
  Limiter& operator=(const Limiter&) = delete;

  /// Makes the cgroup for a run, which `Cgroup::of` then finds.
  void prepare(const fs::path& pod_dir, const Launch& launch);
  /// Sets the limits of a run that an earlier agent started.
  void renew(const fs::path& pod_dir, const Launch& launch);
  /// The warning that it would log when it first fails, for the caller to log in its place. Empty if none is foreseen.
  [[nodiscard]] std::string take_warning();

 private:
  struct Controller {
    std::string_view name;
    /// Where pods' cgroups are made.
    Result<OwnCgroup> parent;
  };

  [[nodiscard]] std::vector<const Controller*> needed_by(const Launch& launch) const;
  [[nodiscard]] Result<> limit(const Controller& controller, const fs::path& name, const Launch& launch);
  [[nodiscard]] std::string warning(const Controller& controller, const Error& error) const;
  void warn_once(const Controller& controller, const Error& error);

  Controller memory_;
  Controller cpu_;
  std::string note_;
  /// The v2 cgroup of the delegated service that holds the pods, if one does.
  fs::path service_;
  bool enabled_controllers_ = false;
  bool warned_ = false;
};

}  // namespace berth::agent
