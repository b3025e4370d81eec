#pragma once

#include <string>
#include <vector>

// Where a TCP or HTTP check finds a pod. `listeners` are the addresses on which the checked port is listened on.
namespace berth::agent {

constexpr const char* kLoopbackHost = "127.0.0.1";

/// For a pod on the host's network: loopback, unless it listens only on its node's address. If that is unknown, a name,
/// or not among the machine's `own` addresses, as behind NAT, any address but a loopback one may stand for it.
[[nodiscard]] std::string host_to_check(const std::vector<std::string>& listeners, const std::string& node_address,
                                        const std::vector<std::string>& own);

/// Whether there are some, and all are on loopback.
[[nodiscard]] bool only_on_loopback(const std::vector<std::string>& listeners);

}  // namespace berth::agent
