#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <optional>

#include "os/descriptor.h"
#include "os/directories.h"
#include "os/spawn.h"

// Loading this binary costs most of a megabyte that cannot be shared. So an agent executes it again only once, as the
// shim launcher (`berth-nursery` in `ps`), which forks every shim. The launcher exits with the agent, and the shims do
// not need it.
namespace berth::agent {

/// Asks for the shim of a pod, or of a command: a check's or a user's.
struct ShimRequest {
  /// The pod's directory. A check has none, since it is not under the pod's limits.
  fs::path dir;
  /// The pod's control FIFO, open for reading, or the command's socket.
  Descriptor control;
  /// Only for a command: a file that holds its Launch.
  Descriptor check;
  /// Only for a user's command: its standard output, error and input.
  std::array<Descriptor, 3> stdio{Descriptor(), Descriptor(), Descriptor()};
};

/// The agent's handle on the launcher process, which it starts when first needed, and again if it has died.
class ShimLauncher {
 public:
  ShimLauncher() = default;
  ~ShimLauncher() { stop(); }
  ShimLauncher(const ShimLauncher&) = delete;
  ShimLauncher& operator=(const ShimLauncher&) = delete;

  /// Does not wait for the shim. The pod's FIFO has a reader from now on, because a descriptor in transit stays open.
  [[nodiscard]] Result<> start_shim(const fs::path& dir);
  /// Does not wait for the shim either.
  [[nodiscard]] Result<> send(const ShimRequest& request);
  /// Starts the launcher unless it runs, and waits until it is ready. Under systemd it goes in a new scope if it can.
  [[nodiscard]] Result<> ensure_running();

  [[nodiscard]] pid_t process() const { return process_; }
  /// Whether the launcher, and so each shim that it forks, is in a scope of systemd's that is for pods alone.
  [[nodiscard]] bool in_scope() const { return in_scope_; }
  /// Why it is not, if systemd was asked.
  [[nodiscard]] const std::string& scope_refusal() const { return scope_refusal_; }

 private:
  [[nodiscard]] Result<> start_in_scope();
  [[nodiscard]] Result<> start(Program program, const Descriptor& errors);
  void stop();

  Descriptor socket_;
  pid_t process_ = 0;
  bool in_scope_ = false;
  std::string scope_refusal_;
  std::chrono::steady_clock::time_point ask_again_at_;
};

/// The launcher starts with its socket open as this descriptor.
constexpr int kLauncherDescriptor = 3;
/// In the launcher: tells the agent that it is ready.
[[nodiscard]] bool announce_launcher();
/// In the launcher: waits for the next request. Returns none once the agent has exited.
[[nodiscard]] std::optional<ShimRequest> await_shim_request();

}  // namespace berth::agent
