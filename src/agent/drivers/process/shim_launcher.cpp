#include "agent/drivers/process/shim_launcher.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstring>

#include "agent/drivers/process/shim.h"
#include "agent/drivers/process/shim_main.h"
#include "agent/drivers/process/systemd.h"
#include "model/text.h"
#include "model/time.h"
#include "os/system_error.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// A busy systemd can be slow to make a scope.
constexpr Duration kStartPatience = 30s;
constexpr Duration kAskAgainAfter = 5min;
constexpr std::size_t kMostDescriptors = 5;

bool is_readable(const Descriptor& socket, Duration patience) {
  pollfd watched{socket.get(), POLLIN};
  return TEMP_FAILURE_RETRY(poll(&watched, 1, static_cast<int>(patience.count()))) > 0;
}

/// A socket message with a text and room for descriptors. It points into itself, so it must not be moved or copied.
struct Packet {
  explicit Packet(std::string initial) : text(std::move(initial)) {}

  std::string text;
  iovec body{text.data(), text.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(kMostDescriptors * sizeof(int))> rights{};
  msghdr message{.msg_iov = &body, .msg_iovlen = 1, .msg_control = rights.data(), .msg_controllen = rights.size()};
};

bool send_request(const Descriptor& socket, const ShimRequest& request) {
  Packet packet(request.dir.native() + '\0');  // Never empty, which would read as the end of the socket.
  const std::array descriptors{request.control.get(), request.check.get(), request.stdio[0].get(),
                               request.stdio[1].get(), request.stdio[2].get()};
  const std::size_t bytes = (std::ranges::find(descriptors, -1) - descriptors.begin()) * sizeof(int);
  cmsghdr* header = CMSG_FIRSTHDR(&packet.message);
  header->cmsg_len = CMSG_LEN(bytes);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), descriptors.data(), bytes);
  packet.message.msg_controllen = CMSG_SPACE(bytes);
  return TEMP_FAILURE_RETRY(sendmsg(socket.get(), &packet.message, MSG_NOSIGNAL)) > 0;
}

/// The agent's environment may hold its token, so the shim gets only what the binary needs in order to load.
std::vector<std::string> shim_environment() {
  const char* libraries = std::getenv("LD_LIBRARY_PATH");
  if (libraries == nullptr) return {};
  return {fmt::format("LD_LIBRARY_PATH={}", libraries)};
}

}  // namespace

Result<> ShimLauncher::start_shim(const fs::path& dir) {
  const fs::path fifo = dir / shim::kControlFile;
  if (std::error_code ignored; !fs::is_fifo(fifo, ignored)) unlink(fifo.c_str());
  if (mkfifo(fifo.c_str(), 0600) != 0 && errno != EEXIST) return cannot("make", fifo.string());
  const ShimRequest request{dir, open_file(fifo, O_RDWR), Descriptor()};
  if (!request.control) return cannot("open", fifo.string());
  return send(request);
}

Result<> ShimLauncher::send(const ShimRequest& request) {
  return ensure_running().and_then(
      [&] { return send_request(socket_, request) ? Result<>() : cannot("start", "the pod's shim"); });
}

Result<> ShimLauncher::ensure_running() {
  const bool asks_for_scope = systemd::is_in_charge() && std::chrono::steady_clock::now() >= ask_again_at_;
  // Once it is ready, all that can come from it is its end.
  if (socket_ && !is_readable(socket_, 0ms) && (in_scope_ || !asks_for_scope)) {
    kill(process_, SIGCONT);  // Were it stopped, nothing would start.
    return {};
  }
  stop();
  if (asks_for_scope) {
    const Result<> started = systemd::check_manager_lasts().and_then([&] { return start_in_scope(); });
    in_scope_ = started.has_value();
    scope_refusal_ = started ? "" : started.error().message;
    if (started) return {};
    ask_again_at_ = std::chrono::steady_clock::now() + kAskAgainAfter;
  }
  return start({"/proc/self/exe", {"berth", std::string(kShimCommand)}, shim_environment()}, Descriptor());
}

Result<> ShimLauncher::start_in_scope() {
  Program program{.arguments = systemd::new_scope_command(), .environment = shim_environment()};
  program.file = program.arguments.front();
  program.arguments.insert(program.arguments.end(), {fmt::format("/proc/{}/exe", getpid()), std::string(kShimCommand)});
  std::ranges::move(systemd::bus_variables(), std::back_inserter(program.environment));
  const Descriptor complaints(memfd_create("complaints", MFD_CLOEXEC));
  const Result<> started = start(std::move(program), complaints);
  if (started) return {};
  const std::string complaint = printable(trim(read_file(path_of(complaints)).value_or("")));
  return fail(ErrorCode::Unavailable, "systemd gave no scope for pods: {}",
              complaint.empty() ? started.error().message : complaint);
}

Result<> ShimLauncher::start(Program program, const Descriptor& errors) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return cannot("start", "the pod's shim");
  Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);
  program.descriptors = {-1, -1, errors.get(), theirs.get()};
  const Result<pid_t> process = start_program(program);
  if (!process) return propagate(process);
  theirs = Descriptor();
  process_ = *process;
  socket_ = std::move(ours);
  if (char ready = 0; is_readable(socket_, kStartPatience) && recv(socket_.get(), &ready, 1, 0) == 1) return {};
  kill(process_, SIGKILL);
  stop();
  return fail(ErrorCode::Unavailable, "cannot start the pod's shim: its launcher did not answer");
}

void ShimLauncher::stop() {
  if (!socket_) return;
  socket_ = Descriptor();
  kill(process_, SIGCONT);
  TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
}

bool announce_launcher() { return ::send(kLauncherDescriptor, "r", 1, MSG_NOSIGNAL) == 1; }

std::optional<ShimRequest> await_shim_request() {
  Packet packet(std::string(PATH_MAX, '\0'));
  const ssize_t count = TEMP_FAILURE_RETRY(recvmsg(kLauncherDescriptor, &packet.message, 0));
  const cmsghdr* header = CMSG_FIRSTHDR(&packet.message);
  if (count <= 0 || header == nullptr || header->cmsg_type != SCM_RIGHTS) return std::nullopt;
  std::array<int, kMostDescriptors> descriptors{-1, -1, -1, -1, -1};
  std::memcpy(descriptors.data(), CMSG_DATA(header), std::min(header->cmsg_len - CMSG_LEN(0), sizeof descriptors));
  return ShimRequest{packet.text.substr(0, count - 1),
                     Descriptor(descriptors[0]),
                     Descriptor(descriptors[1]),
                     {Descriptor(descriptors[2]), Descriptor(descriptors[3]), Descriptor(descriptors[4])}};
}

}  // namespace berth::agent
