#pragma once

#include <string>
#include <vector>

namespace berth::net {

/// The IP addresses of the interfaces that are up, without loopback and link-local ones. IPv4 comes first, and within
/// each family the interface of the default route. It sends nothing.
[[nodiscard]] std::vector<std::string> local_addresses();

}  // namespace berth::net
