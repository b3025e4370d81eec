#pragma once

#include <optional>
#include <string>
#include <vector>

namespace berth::net {

/// The IP addresses on which sockets listen on the TCP port, in the network namespace of a process. `process` is its
/// directory in /proc. Every interface is `0.0.0.0` or `::`, and an IPv4 address that is mapped into IPv6 is given as
/// IPv4. None if the kernel's tables cannot be read.
[[nodiscard]] std::optional<std::vector<std::string>> listeners_on(int port, const std::string& process = "/proc/self");

}  // namespace berth::net
