#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <set>

#include "model/quantity.h"

namespace berth::agent {

/// What each socket has sent and received, by its inode.
using SocketTraffic = std::map<std::uint64_t, Bytes>;

/// The traffic of the open TCP connections to other machines.
[[nodiscard]] SocketTraffic read_tcp_traffic();
/// The inodes of the sockets that a process has open.
[[nodiscard]] std::set<std::uint64_t> sockets_of(pid_t pid);

/// Adds up the traffic of one pod's sockets as they open and close. What a socket carries between the last update and
/// its closing is missed.
class SocketMeter {
 public:
  void update(const std::set<std::uint64_t>& held, const SocketTraffic& traffic);
  [[nodiscard]] Bytes total() const { return total_; }

 private:
  SocketTraffic counted_;
  Bytes total_;
};

}  // namespace berth::agent
