#pragma once

#include <memory>

#include "agent/drivers/driver.h"
#include "agent/drivers/process/shim_launcher.h"

// A check's command runs under a shim of its own (`berth-check` in `ps`), which inherits every process that the command
// leaves. It kills them all when the command exits, or when the agent closes their socket, even by dying.
namespace berth::agent {

/// In the agent. Destroying the result kills the command. It ends as Lost if the node could not run it.
[[nodiscard]] Result<std::unique_ptr<net::Pending>> start_check(net::Loop& loop, ShimLauncher& launcher,
                                                                const Launch& launch, OnEnd on_end);

/// In the check's shim: runs the command of the launch in that file, and writes its Ending to the socket. Returns the
/// shim's exit status.
[[nodiscard]] int supervise_check(const Descriptor& socket, const Descriptor& launch_file);

}  // namespace berth::agent
