#pragma once

#include <sys/types.h>

#include <optional>

#include "os/descriptor.h"
#include "os/directories.h"

// Loading this binary costs most of a megabyte that cannot be shared. So an agent executes it again only once, as the
// shim launcher (`berth-nursery` in `ps`), which forks every shim. The launcher exits with the agent, and the shims do
// not need it.
namespace berth::agent {

/// Asks for the shim of a pod, or of a check's command.
struct ShimRequest {
  /// The pod's directory. A check has none.
  fs::path dir;
  /// The pod's control FIFO, open for reading, or the check's socket.
  Descriptor control;
  /// Only for a check: a file that holds its Launch.
  Descriptor check;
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

 private:
  [[nodiscard]] Result<> start();
  void stop();

  Descriptor socket_;
  pid_t process_ = 0;
};

/// The launcher starts with its socket open as this descriptor.
constexpr int kLauncherDescriptor = 3;
/// In the launcher: waits for the next request. Returns none once the agent has exited.
[[nodiscard]] std::optional<ShimRequest> await_shim_request();

}  // namespace berth::agent
