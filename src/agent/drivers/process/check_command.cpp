#include "agent/drivers/process/check_command.h"

#include <fcntl.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>

#include "agent/clock.h"
#include "agent/drivers/exit_status.h"
#include "agent/drivers/process/orphans.h"
#include "agent/drivers/process/spawn.h"
#include "agent/records.h"
#include "os/system_error.h"

namespace berth::agent {
namespace {

/// The agent's handle on a check's shim.
class RunningCheck final : public net::Pending {
 public:
  RunningCheck(net::Loop& loop, Descriptor socket, OnEnd on_end)
      : socket_(std::move(socket)),
        watch_(loop, socket_.get(), [this, on_end = std::move(on_end)] { on_end(read_ending()); }) {}

 private:
  [[nodiscard]] Ending read_ending() const {
    std::array<char, 8 << 10> text;
    const ssize_t count = recv(socket_.get(), text.data(), text.size(), MSG_DONTWAIT);
    return decode<Ending>({text.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))})
        .value_or(Ending{Outcome::Lost, "its shim died", now()});
  }

  Descriptor socket_;
  net::Watch watch_;
};

/// Returns when the command has exited, or the agent has closed the socket.
Result<Ending> run_check(const Descriptor& socket, const ShimRequest& request) {
  const Result<Launch> launch = load<Launch>(path_of(request.check));
  if (!launch) return propagate(launch);
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) return cannot("watch", "the command");
  const Descriptor nowhere = open_file("/dev/null", O_WRONLY);
  const auto& [output, errors, input] = request.stdio;
  const Result<pid_t> command = output
                                    ? spawn(*launch, {output.get(), errors.get(), input.get()}, Cgroup::of(request.dir))
                                    : spawn(*launch, {nowhere.get()});
  if (!command) return propagate(command);
  const Descriptor exited(static_cast<int>(syscall(SYS_pidfd_open, *command, 0)));
  std::array<pollfd, 2> watched{{{exited.get(), POLLIN}, {socket.get(), POLLIN}}};
  if (!exited || TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1)) < 0)
    return cannot("watch", "the command");
  int status = 0;
  if (waitpid(*command, &status, WNOHANG) != *command) return Ending{Outcome::Lost, "it was given up", now()};
  return ending_of(status);
}

}  // namespace

Result<std::unique_ptr<net::Pending>> start_command(net::Loop& loop, ShimLauncher& launcher, const Launch& launch,
                                                    OnEnd on_end, ShimRequest request) {
  Descriptor launch_file(memfd_create("launch", MFD_CLOEXEC));
  std::array<int, 2> ends{};
  if (!launch_file || !write_all(launch_file, encode(launch)) ||
      socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return cannot("start", "the command");
  Descriptor ours(ends[0]);
  // If this fails, the socket closes, and the check ends as Lost.
  request.control = Descriptor(ends[1]);
  request.check = std::move(launch_file);
  if (auto sent = launcher.send(request); !sent) spdlog::warn("{}", sent.error().message);
  return std::make_unique<RunningCheck>(loop, std::move(ours), std::move(on_end));
}

int supervise_command(const Descriptor& socket, const ShimRequest& request) {
  prctl(PR_SET_NAME, "berth-check");
  const Result<Ending> ending = run_check(socket, request);
  kill_descendants();
  const std::string text = encode(ending ? *ending : ending_of_failed_start(ending.error()));
  return send(socket.get(), text.data(), text.size(), MSG_NOSIGNAL) < 0 ? 1 : 0;
}

}  // namespace berth::agent
