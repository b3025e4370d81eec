#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/quantity.h"

namespace berth::agent {

/// A network interface.
struct Link {
  int index = 0;
  /// Such as "veth" or "bridge". Hardware has none.
  std::string kind;
  /// It is a member of a bridge or a bond.
  bool member = false;
  /// Its other end, or the device under it, is in another network namespace.
  bool leads_out = false;
  /// Bytes sent and received.
  Bytes traffic;
};

/// The interfaces that are up and connected, except loopback.
[[nodiscard]] std::vector<Link> read_links();

/// Counts each byte that enters or leaves the node once: at the hardware, which bridges, bonds and tunnels all end in,
/// or where there is none, at the links that lead out of the namespace.
class LinkMeter {
 public:
  /// Returns the traffic since the last call. A link is counted from the call that first saw it.
  [[nodiscard]] Bytes advance(const std::vector<Link>& links);

 private:
  std::map<int, Bytes> seen_;
};

}  // namespace berth::agent
