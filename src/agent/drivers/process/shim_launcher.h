#pragma once

#include <sys/types.h>

#include <optional>

#include "os/descriptor.h"
#include "os/directories.h"

// Loading this program costs most of a megabyte that cannot be shared. So an agent runs it again just once, as the
// nursery, which forks every shim. The nursery ends with the agent, and the shims do not need it.
namespace berth::agent {

struct ShimRequest {
  /// The pod's.
  fs::path dir;
  /// Its control FIFO, open for reading.
  Descriptor control;
};

/// The agent's side. It starts the process when it is first needed, and again if it has died.
class ShimLauncher {
 public:
  ShimLauncher() = default;
  ~ShimLauncher() { dismiss(); }
  ShimLauncher(const ShimLauncher&) = delete;
  ShimLauncher& operator=(const ShimLauncher&) = delete;

  /// Does not wait. The FIFO has a reader from now on, as a descriptor on its way stays open.
  [[nodiscard]] Result<> start_shim(const fs::path& dir);

 private:
  [[nodiscard]] Result<> start();
  void dismiss();

  Descriptor socket_;
  pid_t process_ = 0;
};

/// The nursery is born with its socket open as this.
constexpr int kLauncherDescriptor = 3;
/// The nursery's side. None once the agent has gone.
[[nodiscard]] std::optional<ShimRequest> await_shim_request();

}  // namespace berth::agent
