#pragma once

#include <string>
#include <vector>

#include "server/auth/keyring.h"

namespace berth {

/// The servers of a cluster, by their URLs.
struct Servers {
  /// True if they share etcd; otherwise there is only this server.
  bool shared = false;
  std::string own;
  std::vector<std::string> all;
};

/// The parts of a server that outlive any one period as the leader.
struct ServerContext {
  Keyring& keyring;
  const Servers& servers;
  /// The address of the server's machine, and so of any agent that connects over loopback.
  std::string host;
};

}  // namespace berth
