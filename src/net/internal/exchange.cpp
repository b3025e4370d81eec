#include "net/internal/connection.h"

namespace berth::net {
namespace {

class OpenStream final : public Stream {
 public:
  explicit OpenStream(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}
  ~OpenStream() override { connection_->end_stream(); }

  void write(std::string text) override { connection_->write_piece(std::move(text)); }
  [[nodiscard]] bool is_open() const override { return connection_->is_open(); }
  [[nodiscard]] std::size_t backlog() const override { return connection_->backlog(); }
  void when_drained(std::function<void()> action) override { connection_->when_drained(std::move(action)); }
  void when_closed(std::function<void()> action) override { connection_->when_closed(std::move(action)); }
  void close() override { connection_->close(); }

 private:
  std::shared_ptr<Connection> connection_;
};

/// Holds the connection until the answer is given. If it is dropped unanswered, the connection closes.
class OpenExchange final : public Exchange {
 public:
  OpenExchange(std::shared_ptr<Connection> connection, Request request, bool upgrade)
      : connection_(std::move(connection)),
        peer_(connection_->peer()),
        request_(std::move(request)),
        upgrade_(upgrade) {}

  [[nodiscard]] const Request& request() const override { return request_; }
  [[nodiscard]] Request take_request() override { return std::exchange(request_, {}); }
  [[nodiscard]] bool wants_web_socket() const override { return upgrade_; }
  [[nodiscard]] std::string peer() const override { return peer_; }

  void respond(Response response) override { take()->respond(std::move(response)); }
  std::shared_ptr<Stream> stream(Response head) override {
    connection_->begin_stream(head);
    return std::make_shared<OpenStream>(take());
  }
  std::shared_ptr<WebSocket> upgrade(WebSocket::Handlers handlers) override {
    return take()->upgrade(std::move(handlers));
  }

 private:
  std::shared_ptr<Connection> take() { return std::move(connection_); }

  std::shared_ptr<Connection> connection_;
  std::string peer_;
  Request request_;
  bool upgrade_;
};

}  // namespace

std::shared_ptr<Exchange> make_exchange(std::shared_ptr<Connection> connection, Request request,
                                        bool wants_web_socket) {
  return std::make_shared<OpenExchange>(std::move(connection), std::move(request), wants_web_socket);
}

}  // namespace berth::net
