#pragma once

#include <functional>
#include <memory>
#include <string>

#include "net/http.h"
#include "net/internal/idle_connections.h"
#include "net/loop.h"

namespace berth::net {

/// Accepts TCP connections until it is destroyed. While the room is full or there is no descriptor to be had, a
/// newcomer stays in the system's queue until another can be evicted for it.
class Listener : public Pending {
 public:
  /// Takes a socket that does not block, and its peer's IP address.
  using Handler = std::function<void(int descriptor, std::string peer)>;

  [[nodiscard]] static Outcome<std::unique_ptr<Listener>> open(Loop& loop, const Address& address, WaitingRoom& room,
                                                               Handler on_connection);

  [[nodiscard]] virtual std::uint16_t port() const = 0;
};

}  // namespace berth::net
