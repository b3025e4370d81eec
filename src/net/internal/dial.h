#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "net/http.h"
#include "net/internal/transport.h"

// Making connections.
namespace berth::net {

struct DialTimeouts {
  std::chrono::milliseconds connecting;
  std::chrono::milliseconds tls = connecting;
};

struct DialFailure {
  std::string cause;
  /// A server answered, but not one that the address's `trust` accepts.
  bool wrong_server = false;
};
using Dialled = tl::expected<Transport, DialFailure>;

/// Resolves the address, connects to the first of its endpoints that answers, and starts TLS if the address has it.
[[nodiscard]] std::unique_ptr<Pending> dial(Loop& loop, const Address& address, DialTimeouts timeout,
                                            std::function<void(Dialled)> done);

}  // namespace berth::net
