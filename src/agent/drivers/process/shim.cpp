#include "agent/drivers/process/shim.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <climits>
#include <csignal>

#include "agent/clock.h"
#include "agent/drivers/exit_status.h"
#include "agent/drivers/process/check_command.h"
#include "agent/drivers/process/ending_file.h"
#include "agent/drivers/process/orphans.h"
#include "agent/drivers/process/shim_launcher.h"
#include "agent/drivers/process/shim_main.h"
#include "agent/drivers/process/spawn.h"
#include "agent/drivers/process/systemd.h"
#include "agent/logs/rotating_log.h"
#include "agent/records.h"
#include "model/signals.h"
#include "os/descriptor.h"
#include "os/directories.h"
#include "os/system_error.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

using Steady = std::chrono::steady_clock;

Descriptor catch_signals() {
  sigset_t caught;
  sigemptyset(&caught);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&caught, number);
  sigprocmask(SIG_BLOCK, &caught, nullptr);
  return Descriptor(signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK));
}

/// Supervises one run of a pod's program: starts it, copies its output, stops it on request, and kills what it leaves.
class Shim {
 public:
  Shim(fs::path dir, Launch launch, Cgroup cgroup)
      : dir_(std::move(dir)),
        launch_(std::move(launch)),
        cgroup_(std::move(cgroup)),
        log_(dir_ / kLogFile, kLogFileBytes) {}

  Ending run() {
    if (const Result<> started = start(); !started) {
      log_.append(fmt::format("berth: {}\n", started.error().message));
      return ending_of_failed_start(started.error());
    }
    while (!is_over()) await_event();
    kill_descendants();
    if (!kill_at_ && systemd::is_in_charge()) await_late_signal();
    while (copy_output()) {
    }
    if (interrupted_) return {Outcome::Lost, "was stopped from outside Berth", now()};
    return ending_.value_or(Ending{Outcome::Failed, "killed by SIGKILL", now()});
  }

 private:
  Result<> start() {
    std::array<int, 2> ends{};
    if (!signals_ || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 || pipe2(ends.data(), O_CLOEXEC) != 0)
      return cannot("watch", "the program");
    output_ = Descriptor(ends[0]);
    const Descriptor input(ends[1]);
    fcntl(output_.get(), F_SETFL, O_NONBLOCK);
    fchmod(input.get(), 0622);  // A program of another user may open /dev/stdout.
    if (auto written = write_pid(shim::kShimPidFile, getpid()); !written) return written;
    const Result<pid_t> program = spawn(launch_, {input.get()}, cgroup_);
    if (!program) return propagate(program);
    program_ = *program;
    std::ignore = write_pid(shim::kPidFile, program_);  // Only people read it.
    return {};
  }

  Result<> write_pid(std::string_view file, pid_t pid) {
    return replace_file(dir_ / file, fmt::format("{}\n", pid), Survives::Crash);
  }

  /// After a stop, the run lasts until the whole process group has exited or the grace is over. A shell dies of SIGTERM
  /// at once, and its children still need their time.
  [[nodiscard]] bool is_over() const {
    if (!kill_at_) return ending_.has_value();
    return Steady::now() >= *kill_at_ || (ending_ && kill(-program_, 0) != 0);
  }

  void await_event() {
    std::array<pollfd, 3> watched{
        {{signals_.get(), POLLIN}, {kill_at_ ? -1 : shim::kControlDescriptor, POLLIN}, {output_.get(), POLLIN}}};
    if (poll(watched.data(), watched.size(), poll_timeout()) <= 0) return;
    if (watched[0].revents != 0) take_signals();
    if (watched[1].revents != 0) stop();
    if (watched[2].revents != 0) copy_output();
  }

  /// When systemd stops a scope, it signals the program and the shim in any order. So a program's end, even with
  /// status 0, is its own doing only if no signal follows at once.
  void await_late_signal() {
    constexpr timespec kPatience{.tv_nsec = 100'000'000};
    sigset_t terminate;
    sigemptyset(&terminate);
    sigaddset(&terminate, SIGTERM);
    interrupted_ = sigtimedwait(&terminate, nullptr, &kPatience) > 0;
  }

  [[nodiscard]] int poll_timeout() const {
    if (!kill_at_) return -1;
    return static_cast<int>(
        std::clamp<std::int64_t>(std::chrono::ceil<Duration>(*kill_at_ - Steady::now()).count(), 0, INT_MAX));
  }

  void take_signals() {
    for (signalfd_siginfo caught{}; read(signals_.get(), &caught, sizeof caught) > 0;) {
      // A signal to the shim itself usually means that the machine is shutting down, which is no fault of the program.
      if (caught.ssi_signo != SIGCHLD && !kill_at_) {
        interrupted_ = true;
        stop();
      }
    }
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (child == program_) ending_ = ending_for_status(status);
    }
  }

  [[nodiscard]] Ending ending_for_status(int status) const {
    Ending ending = ending_of(status);
    if (ending.outcome != Outcome::Failed || cgroup_.memory_kills() == 0) return ending;
    const std::string why = fmt::format("killed for using more than its {} of memory", describe(launch_.memory_limit));
    // A shell whose command was killed exits with 128 plus the signal.
    const bool killed = WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == 128 + SIGKILL;
    ending.reason = killed ? why : fmt::format("{}, after a process was {}", ending.reason, why);
    return ending;
  }

  void stop() {
    if (kill_at_) return;
    kill_at_ = Steady::now() + launch_.stop_grace;
    kill(-program_, signal_named(launch_.stop_signal).value_or(SIGTERM));
    kill(-program_, SIGCONT);
  }

  /// Returns whether there was any output.
  bool copy_output() {
    std::array<char, 16 << 10> block;
    const ssize_t count = read(output_.get(), block.data(), block.size());
    if (count == 0) output_ = Descriptor();
    if (count > 0) log_.append({block.data(), static_cast<std::size_t>(count)});
    return count > 0;
  }

  fs::path dir_;
  Launch launch_;
  Cgroup cgroup_;
  RotatingLog log_;
  Descriptor signals_ = catch_signals();
  Descriptor output_;
  pid_t program_ = 0;
  std::optional<Ending> ending_;
  std::optional<Steady::time_point> kill_at_;
  bool interrupted_ = false;
};

/// A file system that copies on write needs new space even for the reserved room. A success then waits for space, until
/// the pod is told to stop, since without it the program would run again.
bool store_patiently(const fs::path& dir, const Ending& ending) {
  constexpr int kPauseMs = 1000;
  while (!store_ending(dir, ending)) {
    if (ending.outcome != Outcome::Succeeded || (errno != ENOSPC && errno != EDQUOT)) return false;
    if (pollfd stop{shim::kControlDescriptor, POLLIN}; poll(&stop, 1, kPauseMs) > 0) return false;
  }
  return true;
}

int supervise(const fs::path& dir) {
  prctl(PR_SET_NAME, shim::kProcessName);
  const Cgroup cgroup = Cgroup::of(dir);
  Result<Launch> launch = load<Launch>(dir / shim::kLaunchFile);
  const Ending ending =
      launch ? Shim(dir, std::move(*launch), cgroup).run() : Ending{Outcome::Lost, launch.error().message, now()};
  // The agent removes one that is still busy, or that has kills for it to count.
  if (cgroup.memory_kills() == 0) std::ignore = cgroup.remove();
  if (!store_patiently(dir, ending)) return 1;
  unlink((dir / shim::kPidFile).c_str());
  unlink((dir / shim::kShimPidFile).c_str());
  return 0;
}

/// The launcher's main loop. It returns in the launcher once the agent has exited, and in each shim at the end of its
/// run.
int fork_shims() {
  prctl(PR_SET_NAME, "berth-nursery");
  std::signal(SIGCHLD, SIG_IGN);  // No zombies.
  if (!announce_launcher()) return 1;
  while (std::optional<ShimRequest> request = await_shim_request()) {
    const pid_t child = fork();
    if (child > 0) continue;
    if (child < 0) {
      const Ending ending = ending_of_failed_start(cannot("start", "the pod's shim").value());
      if (!request->check) std::ignore = store_ending(request->dir, ending);
      continue;
    }
    std::signal(SIGCHLD, SIG_DFL);
    static_assert(shim::kControlDescriptor == kLauncherDescriptor, "dup3 must also close the launcher's socket");
    if (setsid() < 0 || dup3(request->control.get(), shim::kControlDescriptor, O_CLOEXEC) < 0) return 1;
    request->control = Descriptor();
    if (request->check) return supervise_command(Descriptor(shim::kControlDescriptor), *request);
    return supervise(request->dir);
  }
  return 0;
}

}  // namespace
}  // namespace berth::agent

int berth::run_shim(const std::vector<std::string>& arguments) {
  if (!arguments.empty() || isfdtype(agent::kLauncherDescriptor, S_IFSOCK) != 1) {
    fmt::print(stderr, "{} is run by an agent, and is of no use by hand\n", kShimCommand);
    return 1;
  }
  return agent::fork_shims();
}
