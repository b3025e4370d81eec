#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "net/certificates.h"
#include "net/http.h"
#include "net/loop.h"
#include "net/web_socket.h"

namespace berth::net {

/// A response whose body is written piece by piece. Dropping the last pointer to it ends the body.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Queues the text. A reader that falls far behind is cut off.
  virtual void write(std::string text) = 0;
  /// False once the reader has gone.
  [[nodiscard]] virtual bool is_open() const = 0;
  /// The bytes that are not yet written.
  [[nodiscard]] virtual std::size_t backlog() const = 0;
  /// Calls `action` once, from the loop, when the backlog has been written or the reader has gone. It replaces an
  /// earlier action, and is dropped with the stream.
  virtual void when_drained(std::function<void()> action) = 0;
  /// Calls `action` once, from the loop, when the reader has gone. It is dropped with the stream.
  virtual void when_closed(std::function<void()> action) = 0;
  /// Cuts the reader off, so that it sees an unfinished body. The backlog is lost.
  virtual void close() = 0;
};

/// A request that awaits its answer. Call exactly one of `respond`, `stream` and `upgrade`, at once or later. Dropping
/// it unanswered closes the connection.
class Exchange {
 public:
  virtual ~Exchange() = default;
  [[nodiscard]] virtual const Request& request() const = 0;
  /// Leaves `request` empty.
  [[nodiscard]] virtual Request take_request() = 0;
  [[nodiscard]] virtual bool wants_web_socket() const = 0;
  /// The client's IP address. One that is IPv4 mapped into IPv6 is given as IPv4.
  [[nodiscard]] virtual std::string peer() const = 0;

  virtual void respond(Response response) = 0;
  /// The body of `head` is the first piece.
  [[nodiscard]] virtual std::shared_ptr<Stream> stream(Response head) = 0;
  [[nodiscard]] virtual std::shared_ptr<WebSocket> upgrade(WebSocket::Handlers handlers) = 0;
};

/// HTTP/1.1 with keep-alive. Destroying it stops it from taking connections and requests.
class HttpServer {
 public:
  struct Options {
    Address address;
    std::size_t body_limit = 0;
    /// The time allowed for a body to arrive, for a response to be read, and between requests.
    std::chrono::milliseconds timeout = std::chrono::seconds(60);
    std::function<void(const std::shared_ptr<Exchange>&)> on_request;
    /// Makes the answer to what never became a request: a malformed one (400), or one past a limit (413, 431).
    std::function<Response(int status, const std::string& cause)> refusal;
    /// If set, the port takes TLS from anywhere, and plain HTTP only from loopback. `address.tls` is ignored.
    std::optional<Identity> identity;
    /// Sees a request whose body is still to come. A response refuses it unread, and ends the connection.
    std::function<std::optional<Response>(const Request& head)> on_head;
    /// The time allowed for a request's headers: on a new connection from its start, and later from their first byte.
    /// With TLS it applies once to the first byte, and again to the handshake and headers together.
    std::chrono::milliseconds head_timeout = std::chrono::seconds(10);
    /// The limit on connections with no request under way. At the limit, a new connection replaces the one that has
    /// been idle longest, once that has been idle for five seconds; or for one, if descriptors have run out.
    std::size_t most_idle = 4096;
    /// Only where the sockets have a thread of their own, and on that: whether to pass the request on as urgent work.
    bool (*is_urgent)(const Request& request) = nullptr;
  };

  [[nodiscard]] static Outcome<std::unique_ptr<HttpServer>> listen(Loop& loop, Options options);

  virtual ~HttpServer() = default;
  /// With the port that was chosen, where 0 was asked for. It is `tls` where there is an identity.
  [[nodiscard]] virtual Address address() const = 0;
  /// Closes the port. Requests that were handed over may still be answered.
  virtual void stop_taking_requests() = 0;
};

}  // namespace berth::net
