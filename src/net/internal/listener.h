#pragma once

#include <functional>
#include <memory>
#include <string>

#include "net/http.h"
#include "net/internal/idle_connections.h"
#include "net/loop.h"

namespace berth::net {

/// Accepts TCP connections until it is destroyed. While there are too many idle connections or no free descriptor, a
/// new connection stays in the kernel's queue until an idle one can be closed for it.
class Listener : public Pending {
 public:
  /// Takes a socket that does not block, and its peer's IP address.
  using Handler = std::function<void(int descriptor, std::string peer)>;

  [[nodiscard]] static Outcome<std::unique_ptr<Listener>> open(Loop& loop, const Address& address,
                                                               IdleConnections& idle, Handler on_connection);

  [[nodiscard]] virtual std::uint16_t port() const = 0;
};

}  // namespace berth::net
