#pragma once

#include <string>
#include <vector>

#include "server/auth/keyring.h"

namespace berth {

/// The servers of a cluster, by their URLs.
struct Servers {
  /// Whether they share etcd. Else there is only the one.
  bool shared = false;
  std::string own;
  std::vector<std::string> all;
};

/// What a leader is lent by the server that it runs in, which outlives it.
struct ServerContext {
  Keyring& keyring;
  const Servers& servers;
  /// The address of the server's machine, and so of any agent that connects over loopback.
  std::string host;
};

}  // namespace berth
