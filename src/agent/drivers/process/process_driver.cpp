#include "agent/drivers/process/process_driver.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>

#include "agent/clock.h"
#include "agent/drivers/exit_status.h"
#include "agent/drivers/process/account.h"
#include "agent/drivers/process/limiter.h"
#include "agent/drivers/process/orphans.h"
#include "agent/drivers/process/shim.h"
#include "agent/drivers/process/shim_launcher.h"
#include "agent/drivers/process/spawn.h"
#include "agent/kernel/process_table.h"
#include "agent/records.h"
#include "model/text.h"
#include "os/descriptor.h"
#include "os/directories.h"
#include "os/system_error.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

constexpr Duration kOrphanPoll = 20ms;

/// Opens the shim's FIFO for writing. That fails with ENXIO if no shim is alive. Otherwise the descriptor polls with an
/// error as soon as the shim has exited.
Descriptor open_control_pipe(const fs::path& dir) { return open_file(dir / shim::kControlFile, O_WRONLY | O_NONBLOCK); }

/// The agent's handle on one shim.
class ProcessRun final : public Run {
 public:
  ProcessRun(net::Loop& loop, fs::path dir, bool adopted, OnEnd on_end)
      : loop_(loop), dir_(std::move(dir)), adopted_(adopted), on_end_(std::move(on_end)), timer_(loop) {
    find_shim();
  }

  void stop() override {
    // Opening it for reading too rules out SIGPIPE. If the shim has exited, the byte is simply never read.
    const Descriptor control = open_file(dir_ / shim::kControlFile, O_RDWR | O_NONBLOCK);
    if (!write_all(control, "s") && watch_) timer_.set(kRetry, [this] { stop(); });
  }

  Consumption measure(const ProcessTable& processes) override {
    if (shim_ == 0) shim_ = recorded_shim();
    const auto shim = processes.all().find(shim_);
    if (!watch_ || shim == processes.all().end()) return {};
    const std::vector<Process> members = processes.descendants(shim_);
    count_traffic(members, processes.tcp_traffic());
    Consumption consumption{shim->second.cpu_time, memory_of(members), sockets_.total()};
    for (const Process& member : members) consumption.cpu_time += member.cpu_time;
    return consumption;
  }

 private:
  static constexpr Duration kRetry = 1s;

  void count_traffic(const std::vector<Process>& members, const SocketTraffic& traffic) {
    if (traffic.empty()) return;
    std::set<std::uint64_t> held;
    for (const Process& member : members) held.merge(sockets_of(member.pid));
    sockets_.update(held, traffic);
  }

  void find_shim() {
    control_pipe_ = open_control_pipe(dir_);
    if (control_pipe_) {
      watch_.emplace(loop_, control_pipe_.get(), [this] { on_shim_gone(/*just_now=*/true); });
    } else if (errno == ENXIO || errno == ENOENT) {
      timer_.set({}, [this] { on_shim_gone(/*just_now=*/!adopted_); });
    } else {  // Running out of descriptors says nothing about the shim.
      timer_.set(kRetry, [this] { find_shim(); });
    }
  }

  [[nodiscard]] pid_t recorded_shim() const {
    return static_cast<pid_t>(to_integer(trim(read_file(dir_ / shim::kShimPidFile).value_or(""))).value_or(0));
  }

  void on_shim_gone(bool just_now) {
    watch_.reset();
    control_pipe_ = Descriptor();
    if (const auto ending = load<Ending>(dir_ / shim::kEndingFile)) return finish(*ending);
    clear_orphans({dir_, recorded_shim(), just_now});
  }

  void clear_orphans(const OrphanSearch& search) {
    if (kill_orphans(search)) return timer_.set(kOrphanPoll, [this, search] { clear_orphans(search); });
    unlink((dir_ / shim::kPidFile).c_str());
    unlink((dir_ / shim::kShimPidFile).c_str());
    finish(search.shim_just_died ? Ending{Outcome::Failed, "its shim died", now()}
                                 : Ending{Outcome::Lost, "its process was gone", now()});
  }

  void finish(const Ending& ending) {
    if (!Cgroup::of(dir_).remove()) return timer_.set(kOrphanPoll, [this, ending] { finish(ending); });
    std::exchange(on_end_, nullptr)(ending);
  }

  net::Loop& loop_;
  fs::path dir_;
  bool adopted_;
  pid_t shim_ = 0;
  SocketMeter sockets_;
  OnEnd on_end_;
  Descriptor control_pipe_;
  std::optional<net::Watch> watch_;
  net::Timer timer_;
};

/// A health check command: a child of the agent itself, with its process group.
class Command final : public net::Pending {
 public:
  Command(net::Loop& loop, pid_t child, Descriptor exited, OnEnd on_end)
      : child_(child), exited_(std::move(exited)), watch_(loop, exited_.get(), [this, on_end = std::move(on_end)] {
          on_end(ending_of(reap(std::exchange(child_, 0))));
        }) {}
  ~Command() override {
    if (child_ != 0) reap(child_);
  }

  /// Kills the group and then waits for the child. In that order, the id cannot have been reused by another group.
  static int reap(pid_t child) {
    kill(-child, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status;
  }

 private:
  pid_t child_;
  Descriptor exited_;
  net::Watch watch_;
};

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
  explicit ProcessDriver(net::Loop& loop) : loop_(loop) {}

  void reset(const fs::path& dir) override { unlink((dir / shim::kEndingFile).c_str()); }

  Result<std::unique_ptr<Run>> start(const fs::path& dir, const Launch& launch, OnEnd on_end) override {
    if (open_control_pipe(dir)) return fail(ErrorCode::Conflict, "an earlier run of it is still going");
    if (auto given = give_directories_to_user(launch); !given) return propagate(given);
    Launch marked = launch;
    marked.env[std::string(kMarkVariable)] = dir.string();
    if (auto written = replace_file(dir / shim::kLaunchFile, encode(marked), Survives::Crash); !written)
      return propagate(written);
    limiter_.prepare(dir, launch);
    if (auto started = launcher_.start_shim(dir); !started) {
      std::ignore = Cgroup::of(dir).remove();
      return propagate(started);
    }
    return std::make_unique<ProcessRun>(loop_, dir, /*adopted=*/false, std::move(on_end));
  }

  std::unique_ptr<Run> adopt(const fs::path& dir, OnEnd on_end) override {
    if (const auto launch = load<Launch>(dir / shim::kLaunchFile)) limiter_.renew(dir, *launch);
    return std::make_unique<ProcessRun>(loop_, dir, /*adopted=*/true, std::move(on_end));
  }

  Result<std::unique_ptr<net::Pending>> execute(const Launch& launch, OnEnd on_end) override {
    const Result<pid_t> child = spawn(launch, open_file("/dev/null", O_WRONLY));
    if (!child) return propagate(child);
    Descriptor exited(static_cast<int>(syscall(SYS_pidfd_open, *child, 0)));
    if (exited) return std::make_unique<Command>(loop_, *child, std::move(exited), std::move(on_end));
    const auto failure = cannot("watch", "the command");
    Command::reap(*child);
    return failure;
  }

 private:
  net::Loop& loop_;
  Limiter limiter_;
  ShimLauncher launcher_;
};

}  // namespace

std::unique_ptr<PodDriver> make_process_driver(net::Loop& loop) { return std::make_unique<ProcessDriver>(loop); }

}  // namespace berth::agent
