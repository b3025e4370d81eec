#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "agent/drivers/container/api.h"

// Facts about a running container that engines do not report, read from /proc and /sys. Each function finds nothing
// unless the container's first process is visible here. It is not if the engine is in a virtual machine, or the agent
// in a container.
namespace berth::agent {

/// The addresses on which its sockets listen on the TCP port.
[[nodiscard]] std::optional<std::vector<std::string>> listeners_in(const api::Container& container, int port);
/// The id of its first process; or 0.
[[nodiscard]] pid_t visible_pid_of(const api::Container& container);
/// How many of its processes have been killed for memory.
[[nodiscard]] std::optional<int> memory_kills_in(const api::Container& container);
/// Whether the kernel's log tells of such a kill, which it does even after the container has ended. None if the agent
/// may not read that log.
[[nodiscard]] std::optional<bool> kernel_logged_memory_kill(const api::Container& container);
/// The living processes of a command that was run in it: those that have `variable` in their environment or the id
/// `first`, and all that descend from those or share their sessions. Empty if the agent may not look into them.
[[nodiscard]] std::set<pid_t> processes_of_command(const api::Container& container, pid_t first,
                                                   const std::string& variable);
/// Kills those.
void kill_command(const api::Container& container, pid_t first, const std::string& variable);
/// The size of its page cache, without shared memory.
[[nodiscard]] std::optional<Bytes> page_cache_of(const api::Container& container);

}  // namespace berth::agent
