#pragma once

#include <optional>

#include "agent/drivers/container/api.h"

// Facts about a running container that engines do not report, read from /proc and /sys. Each function returns none
// unless the container's first process is visible here. It is not if the engine is in a virtual machine, or the agent
// in a container.
namespace berth::agent {

/// Whether any of its sockets listens on the TCP port.
[[nodiscard]] std::optional<bool> listens_in_container(const api::Container& container, int port);
/// The size of its page cache, without shared memory.
[[nodiscard]] std::optional<Bytes> page_cache_of(const api::Container& container);

}  // namespace berth::agent
