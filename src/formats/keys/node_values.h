#pragma once

#include <string>
#include <string_view>

#include "model/node.h"
#include "model/result.h"

// The checks on what describes a node, whether that comes from a file, an option or an agent.
namespace berth {

constexpr int kMostPodsOnANode = 10'000'000;

/// Checks a label and sets it. `datacenter` and `pool` set those members.
Result<> set_label(Machine& machine, std::string_view key, std::string_view value);

/// A host name or an IP address, without a port.
[[nodiscard]] Result<std::string> parse_host(std::string_view text);
/// An IPv4 or IPv6 address, in its shortest spelling.
[[nodiscard]] Result<std::string> parse_ip_address(std::string_view text);

}  // namespace berth
