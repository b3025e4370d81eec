#include "net/web_socket.h"

#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include <list>
#include <optional>

#include "net/internal/dial.h"
#include "net/internal/wire.h"

namespace berth::net {

// Beast finds these two by argument-dependent lookup.
void beast_close_socket(Transport& transport) { transport.close(); }

template <class Handler>
void async_teardown(beast::role_type /*role*/, Transport& transport, Handler&& handler) {
  transport.end_writing();
  transport.discard_input(
      [handler = std::forward<Handler>(handler)](Failure failure, std::size_t /*bytes*/) mutable { handler(failure); });
}

namespace {

namespace websocket = beast::websocket;

constexpr std::size_t kBacklog = std::size_t{128} << 20;
/// A larger buffer is let go after each message, since a server holds thousands of idle connections.
constexpr std::size_t kIdleBufferBytes = 256;
/// For connecting, and for each of the opening and closing handshakes.
constexpr std::chrono::seconds kHandshakeTimeout{5};
/// This includes the wait in the queue of a server that thousands are joining at once.
constexpr std::chrono::seconds kTlsTimeout{15};
/// A silent peer is pinged halfway through.
constexpr std::chrono::seconds kIdleTimeout{30};

/// A connection, kept alive by its operations so that it can finish after its owner has let go.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(Loop& loop, WebSocket::Handlers handlers, std::function<void(Response)> on_refused)
      : loop_(loop),
        message_limit_(handlers.message_limit),
        owner_(std::make_shared<Owner>(Owner{std::move(handlers), std::move(on_refused)})) {}

  void accept(Transport transport, const WireRequest& request) {
    adopt(std::move(transport));
    stream_->async_accept(request, then(&Session::on_open));
  }

  void connect(const Address& address, const Request& request) {
    dialling_ = dial(loop_, address, {kHandshakeTimeout, kTlsTimeout},
                     [self = shared_from_this(), address, request](Dialled dialled) {
                       if (dialled) return self->shake_hands(std::move(*dialled), address, request);
                       const DialFailure& failure = dialled.error();
                       if (!failure.wrong_server) return self->fail(failure.cause);
                       self->refused({.status = kWrongServer, .body = failure.cause}, failure.cause);
                     });
  }

  void send(std::string message) {
    if (!owner_ || ended_) return;
    if (backlog_ > kBacklog) {
      ended_ = true;
      return loop_.post([self = shared_from_this()] { self->fail("the peer fell too far behind"); });
    }
    backlog_ += message.size();
    queue_.push_back(std::move(message));
    write_next();
  }

  void close() {
    owner_.reset();
    closing_ = true;
    write_next();
  }

  /// A connection that is still being made is given up, unless `close` has promised to deliver what is queued.
  void drop() {
    if (closing_) return;
    close();
    if (!open_) fail({});
  }

 private:
  struct Owner {
    WebSocket::Handlers handlers;
    std::function<void(Response)> on_refused;
  };

  using Step = void (Session::*)(Failure);
  struct Then {
    std::shared_ptr<Session> self;
    Step step;
    void operator()(Failure failure, std::size_t /*bytes*/ = 0) const { (*self.*step)(failure); }
  };
  Then then(Step step) { return {shared_from_this(), step}; }

  void adopt(Transport transport) {
    stream_.emplace(std::move(transport));
    stream_->set_option(websocket::stream_base::timeout{kHandshakeTimeout, kIdleTimeout, /*keep_alive_pings=*/true});
    stream_->read_message_max(message_limit_);
    stream_->auto_fragment(false);
  }

  void shake_hands(Transport transport, const Address& address, const Request& request) {
    may_want_tls_ = could_want_tls(address);
    adopt(std::move(transport));
    stream_->set_option(websocket::stream_base::decorator(
        [headers = request.headers](websocket::request_type& wire) { set_headers(wire, headers); }));
    stream_->async_handshake(answer_, address.authority(), target_of(request), then(&Session::on_open));
  }

  void on_open(Failure failure) {
    if (failure && answer_.result() != http::status::switching_protocols &&
        failure == websocket::condition::handshake_failed) {
      return refused({static_cast<int>(answer_.result_int()), headers_of(answer_), std::move(answer_.body())},
                     failure.message());
    }
    if (failure) return fail(explain_no_answer(failure, may_want_tls_));
    answer_ = {};
    open_ = true;
    read();
    write_next();
  }

  void refused(Response response, const std::string& cause) {
    const auto owner = owner_;
    if (!owner || !owner->on_refused) return fail(cause);
    end();
    owner->on_refused(std::move(response));
  }

  // The start of a message is read alone, so that waiting for one takes only a small buffer.
  void read() {
    stream_->async_read_some(buffer_, buffer_.size() == 0 ? kIdleBufferBytes : 0, then(&Session::on_read));
  }

  void on_read(Failure failure) {
    if (failure) return fail(failure == websocket::error::closed ? "the peer hung up" : failure.message());
    if (!stream_->is_message_done()) return read();
    std::string message = beast::buffers_to_string(buffer_.data());
    buffer_.clear();
    if (buffer_.capacity() > kIdleBufferBytes) buffer_.shrink_to_fit();
    if (const auto owner = owner_; owner && owner->handlers.on_message) owner->handlers.on_message(std::move(message));
    read();
  }

  void write_next() {
    if (!open_ || writing_ || ended_) return;
    if (!queue_.empty()) {
      writing_ = true;
      stream_->async_write(asio::buffer(queue_.front()), then(&Session::on_written));
    } else if (closing_) {
      ended_ = true;
      stream_->async_close(websocket::close_code::normal, then(&Session::on_closed));
    }
  }

  void on_written(Failure failure) {
    if (failure) return fail(failure.message());
    writing_ = false;
    backlog_ -= queue_.front().size();
    queue_.pop_front();
    write_next();
  }

  void on_closed(Failure /*failure*/) { end(); }

  void fail(const std::string& cause) {
    const auto owner = owner_;
    end();
    if (owner && owner->handlers.on_close) owner->handlers.on_close(cause);
  }

  void end() {
    ended_ = true;
    owner_.reset();
    dialling_.reset();
    if (stream_) stream_->next_layer().close();
  }

  Loop& loop_;
  std::size_t message_limit_;
  /// Empty once no handler may be called. Shared, because a handler may drop the socket while it runs.
  std::shared_ptr<Owner> owner_;
  std::unique_ptr<Pending> dialling_;
  std::optional<websocket::stream<Transport, /*deflateSupported=*/false>> stream_;
  websocket::response_type answer_;
  beast::flat_buffer buffer_;
  std::list<std::string> queue_;
  std::size_t backlog_ = 0;
  bool may_want_tls_ = false;
  bool open_ = false;
  bool writing_ = false;
  bool closing_ = false;
  /// Nothing more is written.
  bool ended_ = false;
};

class Handle final : public WebSocket {
 public:
  explicit Handle(std::shared_ptr<Session> session) : session_(std::move(session)) {}
  ~Handle() override { session_->drop(); }

  void send(std::string message) override { session_->send(std::move(message)); }
  // Releasing the handlers may release this handle too.
  void close() override { std::shared_ptr(session_)->close(); }

 private:
  std::shared_ptr<Session> session_;
};

}  // namespace

std::shared_ptr<WebSocket> accept_web_socket(Loop& loop, Transport transport, const WireRequest& request,
                                             WebSocket::Handlers handlers) {
  auto session = std::make_shared<Session>(loop, std::move(handlers), nullptr);
  session->accept(std::move(transport), request);
  return std::make_shared<Handle>(std::move(session));
}

std::shared_ptr<WebSocket> connect_web_socket(Loop& loop, const Address& address, const Request& request,
                                              WebSocket::Handlers handlers, std::function<void(Response)> on_refused) {
  auto session = std::make_shared<Session>(loop, std::move(handlers), std::move(on_refused));
  session->connect(address, request);
  return std::make_shared<Handle>(std::move(session));
}

}  // namespace berth::net
