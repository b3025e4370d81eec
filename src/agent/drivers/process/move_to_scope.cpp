#include "agent/drivers/process/move_to_scope.h"

#include <set>

#include "agent/drivers/process/cgroup.h"
#include "agent/drivers/process/shim_search.h"
#include "agent/drivers/process/systemd.h"
#include "agent/kernel/process_table.h"

namespace berth::agent {
namespace {

/// Empty unless memory is limited in v2.
fs::path v2_cgroup_of(const fs::path& process) {
  const auto cgroup = own_cgroup(process, "memory");
  return cgroup && cgroup->unified ? cgroup->directory : fs::path();
}

void move_descendants(pid_t shim, const fs::path& target) {
  constexpr int kMostRounds = 10;  // One may fork before it is moved.
  std::set<pid_t> moved;
  bool found_more = true;
  for (int round = 0; found_more && round < kMostRounds; ++round) {
    found_more = false;
    for (const Process& process : ProcessTable().descendants(shim)) {
      if (moved.insert(process.pid).second && move_process(process.pid, target)) found_more = true;
    }
  }
}

}  // namespace

void move_to_scope(const fs::path& pod_dir, const Launch& launch, const fs::path& launcher, Limiter& limiter) {
  const Descriptor pipe = open_control_pipe(pod_dir);
  const pid_t shim = pipe && geteuid() == 0 ? shim_reading(pipe, recorded_shim(pod_dir)) : 0;
  const fs::path present = v2_cgroup_of(fmt::format("/proc/{}", shim));
  if (present.empty() || systemd::is_in_pods_scope(present)) return;

  const Cgroup before = Cgroup::of(pod_dir);
  limiter.prepare(pod_dir, launch);
  const Cgroup after = Cgroup::of(pod_dir);
  const fs::path beside_launcher = v2_cgroup_of(launcher);
  move_descendants(shim, after.directories().empty() ? beside_launcher : after.directories().front());
  move_process(shim, beside_launcher);  // Last, so that the next agent finishes a move that is cut short.
  for (const fs::path& directory : before.directories()) rmdir(directory.c_str());
}

}  // namespace berth::agent
