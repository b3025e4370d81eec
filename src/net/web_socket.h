#pragma once

#include <functional>
#include <memory>
#include <string>

#include "net/http.h"
#include "net/loop.h"

namespace berth::net {

/// The status given to `on_refused` when the server's certificate is not trusted. Nothing was sent to that server.
constexpr int kWrongServer = 495;

/// A WebSocket that carries text messages, in order. Dropping the last pointer to it closes it, and no handler is
/// called after that.
class WebSocket {
 public:
  struct Handlers {
    std::function<void(std::string message)> on_message;
    /// Called once, when the peer hangs up or the connection fails. It is not called after `close`.
    std::function<void(std::string cause)> on_close;
    /// A longer message from the peer ends the connection.
    std::size_t message_limit = std::size_t{64} << 20;
    /// Only where the sockets have a thread of their own: each message that starts with this text also has `on_urgent`
    /// called, as urgent work of the loop, and no later than `on_message`.
    std::string_view urgent_prefix{};
    std::function<void()> on_urgent{};
  };

  virtual ~WebSocket() = default;
  /// Queues the message. A peer that falls far behind is cut off.
  virtual void send(std::string message) = 0;
  /// Sends what is queued, then hangs up. That goes on even if the socket is dropped at once.
  virtual void close() = 0;
};

/// Starts to connect. Messages may be sent at once. Where the server answers with anything but an upgrade, `on_refused`
/// gets that answer, with its body. A server that fails `address.trust` is a refusal with `kWrongServer` and the
/// reason as its body. Any other failure goes to `on_close`.
[[nodiscard]] std::shared_ptr<WebSocket> connect_web_socket(Loop& loop, const Address& address, const Request& request,
                                                            WebSocket::Handlers handlers,
                                                            std::function<void(Response)> on_refused);

}  // namespace berth::net
