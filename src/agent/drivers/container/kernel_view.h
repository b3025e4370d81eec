#pragma once

#include <optional>

#include "agent/drivers/container/api.h"

// What the kernel shows of a running container, and an engine does not. Each gives none unless the container's first
// process is visible here, which it is not where the engine is in a virtual machine or the agent in a container.
namespace berth::agent {

/// Whether any of its sockets listens on the TCP port.
[[nodiscard]] std::optional<bool> listens_in_container(const api::Container& container, int port);
/// Without shared memory.
[[nodiscard]] std::optional<Bytes> page_cache_of(const api::Container& container);

}  // namespace berth::agent
