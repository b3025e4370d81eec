#pragma once

#include <memory>

#include "agent/drivers/driver.h"
#include "agent/drivers/process/shim_launcher.h"

// A check's command, or a user's, runs under a shim of its own (`berth-check` in `ps`), which inherits every process
// that the command leaves. It kills them all when the command exits, or when the agent closes their socket, even by
// dying.
namespace berth::agent {

/// In the agent. Destroying the result kills the command. It ends as Lost if the node could not run it. A user's
/// command gives the `dir` and `stdio` of the request.
[[nodiscard]] Result<std::unique_ptr<net::Pending>> start_command(net::Loop& loop, ShimLauncher& launcher,
                                                                  const Launch& launch, OnEnd on_end,
                                                                  ShimRequest request = {
                                                                      {}, Descriptor(), Descriptor()});

/// In the command's shim: runs what the request asks for, and writes its Ending to the socket. Returns the
/// shim's exit status.
[[nodiscard]] int supervise_command(const Descriptor& socket, const ShimRequest& request);

}  // namespace berth::agent
