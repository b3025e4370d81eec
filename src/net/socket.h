#pragma once

#include <boost/asio/ip/tcp.hpp>

#include <chrono>
#include <functional>
#include <memory>

#include "net/http.h"
#include "net/loop_impl.h"

// Private to net/: making TCP connections.
namespace berth::net {

using asio::ip::tcp;
using Socket = tcp::socket;

/// Resolves the address and connects to the first of its endpoints that answers.
[[nodiscard]] std::unique_ptr<Pending> dial(Loop& loop, const Address& address, std::chrono::milliseconds patience,
                                            std::function<void(Outcome<Socket>)> done);

/// Accepts connections until it is destroyed.
class Listener : public Pending {
 public:
  [[nodiscard]] static Outcome<std::unique_ptr<Listener>> open(Loop& loop, const Address& address,
                                                               std::function<void(Socket)> on_connection);

  [[nodiscard]] virtual std::uint16_t port() const = 0;
};

}  // namespace berth::net
