#include "agent/drivers/process/shim_launcher.h"

#include <fcntl.h>
#include <spawn.h>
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
#include "os/argv.h"
#include "os/system_error.h"

namespace berth::agent {
namespace {

/// A socket message with a text and room for two descriptors. It points into itself, so it must not be moved or copied.
struct Packet {
  explicit Packet(std::string initial) : text(std::move(initial)) {}

  std::string text;
  iovec body{text.data(), text.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(2 * sizeof(int))> rights{};
  msghdr message{.msg_iov = &body, .msg_iovlen = 1, .msg_control = rights.data(), .msg_controllen = rights.size()};
};

bool send_request(const Descriptor& socket, const ShimRequest& request) {
  Packet packet(request.dir.native() + '\0');  // Never empty, which would read as the end of the socket.
  const std::array descriptors{request.control.get(), request.check.get()};
  const std::size_t bytes = (request.check ? 2 : 1) * sizeof(int);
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
  if (socket_) kill(process_, SIGCONT);  // Were it stopped, nothing would start.
  if (socket_ && send_request(socket_, request)) return {};
  stop();
  if (auto started = start(); !started) return started;
  return send_request(socket_, request) ? Result<>() : cannot("start", "the pod's shim");
}

Result<> ShimLauncher::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return cannot("start", "the pod's shim");
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, theirs.get(), kLauncherDescriptor);
  posix_spawn_file_actions_addclosefrom_np(&files, kLauncherDescriptor + 1);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&files, standard, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  const std::vector<std::string> arguments{"berth", std::string(kShimCommand)};
  const std::vector<std::string> environment = shim_environment();
  const int error = posix_spawn(&process_, "/proc/self/exe", &files, &attributes, pointers_to(arguments).data(),
                                pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  errno = error;
  if (error != 0) return cannot("start", "the pod's shim");
  socket_ = std::move(ours);
  return {};
}

void ShimLauncher::stop() {
  if (!socket_) return;
  socket_ = Descriptor();
  kill(process_, SIGCONT);
  TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
}

std::optional<ShimRequest> await_shim_request() {
  Packet packet(std::string(PATH_MAX, '\0'));
  const ssize_t count = TEMP_FAILURE_RETRY(recvmsg(kLauncherDescriptor, &packet.message, 0));
  const cmsghdr* header = CMSG_FIRSTHDR(&packet.message);
  if (count <= 0 || header == nullptr || header->cmsg_type != SCM_RIGHTS) return std::nullopt;
  std::array descriptors{-1, -1};
  std::memcpy(descriptors.data(), CMSG_DATA(header), std::min(header->cmsg_len - CMSG_LEN(0), sizeof descriptors));
  return ShimRequest{packet.text.substr(0, count - 1), Descriptor(descriptors[0]), Descriptor(descriptors[1])};
}

}  // namespace berth::agent
