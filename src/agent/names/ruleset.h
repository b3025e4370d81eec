#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "model/ipv4.h"
#include "model/spec.h"

// The nftables rules by which the kernel forwards services' addresses, as scripts for libnftables.
namespace berth::agent {

/// What a client connects to.
struct Frontend {
  Ipv4 address = 0;
  int port = 0;
  PortProtocol protocol = PortProtocol::Tcp;

  auto operator<=>(const Frontend&) const = default;
};

/// What the connection is made to.
struct Backend {
  Ipv4 address = 0;
  int port = 0;

  auto operator<=>(const Backend&) const = default;
};

struct Ruleset {
  Ipv4Range range;
  /// What a container is sent to in place of a loopback address, which it would take for its own. 0 if there is none.
  Ipv4 outer_address = 0;
  /// Each is sorted, and none is empty. Anything else in the range is refused.
  std::map<Frontend, std::vector<Backend>> backends;

  bool operator==(const Ruleset&) const = default;
};

// Each script is one transaction. `table` is the name of a table of the family `ip`.
[[nodiscard]] std::string script_to_replace(const std::string& table, const Ruleset& rules);
/// The two must have the same range and outer address.
[[nodiscard]] std::string script_to_update(const std::string& table, const Ruleset& before, const Ruleset& after);
/// The table need not exist.
[[nodiscard]] std::string script_to_delete(const std::string& table);

}  // namespace berth::agent
