#include "agent/drivers/process/process_driver.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "agent/drivers/process/account.h"
#include "agent/drivers/process/attached_process.h"
#include "agent/drivers/process/check_command.h"
#include "agent/drivers/process/ending_file.h"
#include "agent/drivers/process/limiter.h"
#include "agent/drivers/process/move_to_scope.h"
#include "agent/drivers/process/process_run.h"
#include "agent/drivers/process/shim.h"
#include "agent/drivers/process/shim_launcher.h"
#include "agent/drivers/process/shim_search.h"
#include "agent/drivers/process/systemd.h"
#include "agent/records.h"
#include "os/system_error.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// For a run whose launch is damaged: the grace in the pod's record, or else the default.
Duration recorded_grace(const fs::path& dir) {
  const auto record = load<PodRecord>(dir / kPodFile);
  return record && record->order.pod ? record->order.pod->stop_grace : PodTemplate().stop_grace;
}

Result<> give_directories_to_user(const Launch& launch) {
  const auto account = account_for(launch.user);
  if (!account) return propagate(account);
  if (!*account) return {};
  std::vector<std::string> directories = launch.volumes;
  directories.push_back(launch.work_dir);
  for (const std::string& directory : directories) {
    if (lchown(directory.c_str(), (*account)->user, (*account)->group) != 0)
      return cannot("change the owner of", directory);
  }
  return {};
}

class ProcessDriver final : public PodDriver {
 public:
  explicit ProcessDriver(net::Loop& loop) : loop_(loop) {
    // Asking systemd takes a moment, so it is done before any pod or request waits.
    if (systemd::is_in_charge()) std::ignore = launcher_.ensure_running();
    if (geteuid() != 0) say_what_needs_root();
  }

  void reset(const fs::path& dir) override { unlink((dir / shim::kEndingFile).c_str()); }

  Result<std::unique_ptr<Run>> start(const fs::path& dir, const Launch& launch, OnEnd on_end) override {
    if (open_control_pipe(dir)) return fail(ErrorCode::Conflict, "an earlier run of it is still going");
    if (auto given = give_directories_to_user(launch); !given) return propagate(given);
    Launch marked = launch;
    marked.env[std::string(kMarkVariable)] = dir.string();
    if (auto written = replace_file(dir / shim::kLaunchFile, encode(marked), Survives::Crash); !written)
      return propagate(written);
    if (auto reserved = reserve_ending(dir); !reserved) return propagate(reserved);
    if (auto running = launcher_.ensure_running(); !running) return propagate(running);
    limiter().prepare(dir, launch);
    if (auto started = launcher_.start_shim(dir); !started) {
      std::ignore = Cgroup::of(dir).remove();
      return propagate(started);
    }
    return std::make_unique<ProcessRun>(loop_, dir, launch.stop_grace, /*adopted=*/false, std::move(on_end));
  }

  std::unique_ptr<Run> adopt(const fs::path& dir, OnEnd on_end) override {
    const auto launch = load<Launch>(dir / shim::kLaunchFile);
    if (launch) limiter().renew(dir, *launch);
    if (launch && launcher_.in_scope()) move_to_scope(dir, *launch, limited_below_, limiter());
    return std::make_unique<ProcessRun>(loop_, dir, launch ? launch->stop_grace : recorded_grace(dir), /*adopted=*/true,
                                        std::move(on_end));
  }

  Result<std::unique_ptr<net::Pending>> execute(const Launch& launch, OnEnd on_end) override {
    Launch check = launch;
    check.written_program = launch.written_check;
    return start_command(loop_, launcher_, check, std::move(on_end));
  }

  Result<std::unique_ptr<AttachedCommand>> attach(const fs::path& dir, const Launch& launch, bool tty,
                                                  AttachedCommand::Events events) override {
    return attach_process(loop_, launcher_, dir, launch, tty, std::move(events));
  }

 private:
  /// A launcher that was started anew is in a new scope, and needs a new limiter.
  Limiter& limiter() {
    const fs::path process = launcher_.in_scope() ? fmt::format("/proc/{}", launcher_.process()) : "/proc/self";
    if (std::exchange(limited_below_, process) == process) return *limiter_;
    CgroupOrigin origin = systemd::is_in_charge() ? CgroupOrigin::OtherUnit : CgroupOrigin::Unmanaged;
    if (launcher_.in_scope()) origin = CgroupOrigin::PodsScope;
    return limiter_.emplace(process, origin, launcher_.scope_refusal());
  }

  void say_what_needs_root() {
    std::string message =
        "this agent is not root: a process cannot run as another user, or listen on a privileged port";
    if (const std::string warning = limiter().take_warning(); !warning.empty()) message += "; it " + warning;
    if (launcher_.in_scope() && !systemd::user_lingers())
      message += "; pods end with your last session, unless you run `loginctl enable-linger`";
    spdlog::warn("{}", message);
  }

  net::Loop& loop_;
  std::optional<Limiter> limiter_;
  /// The directory in /proc that `limiter_` was made for.
  fs::path limited_below_;
  ShimLauncher launcher_;
};

}  // namespace

std::unique_ptr<PodDriver> make_process_driver(net::Loop& loop) { return std::make_unique<ProcessDriver>(loop); }

}  // namespace berth::agent
