#include "net/http_server.h"

#include "net/connection.h"
#include "net/listener.h"

namespace berth::net {
namespace {

constexpr int kHandshakeBatch = 8;

class OpenStream final : public Stream {
 public:
  explicit OpenStream(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}
  ~OpenStream() override { connection_->end_stream(); }

  void write(std::string text) override { connection_->write_piece(std::move(text)); }
  [[nodiscard]] bool is_open() const override { return connection_->is_open(); }
  [[nodiscard]] std::size_t backlog() const override { return connection_->backlog(); }
  void close() override { connection_->close(); }

 private:
  std::shared_ptr<Connection> connection_;
};

/// Lets go of the connection with its answer. Dropped without one, it takes the connection with it.
class OpenExchange final : public Exchange {
 public:
  OpenExchange(std::shared_ptr<Connection> connection, Request request, bool upgrade)
      : connection_(std::move(connection)),
        peer_(connection_->peer()),
        request_(std::move(request)),
        upgrade_(upgrade) {}

  [[nodiscard]] const Request& request() const override { return request_; }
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

class Server final : public HttpServer {
 public:
  Server(std::shared_ptr<Service> service, std::unique_ptr<Listener> listener)
      : service_(std::move(service)), listener_(std::move(listener)) {}
  ~Server() override { service_->stop(); }

  [[nodiscard]] Address address() const override {
    return {.host = service_->options.address.host, .port = listener_->port(), .tls = service_->tls != nullptr};
  }

 private:
  std::shared_ptr<Service> service_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace

std::shared_ptr<Exchange> make_exchange(std::shared_ptr<Connection> connection, Request request,
                                        bool wants_web_socket) {
  return std::make_shared<OpenExchange>(std::move(connection), std::move(request), wants_web_socket);
}

Outcome<std::shared_ptr<Service>> Service::make(Loop& loop, HttpServer::Options options) {
  auto service = std::make_shared<Service>(loop, std::move(options));
  if (!service->options.identity) return service;
  auto context = make_server_context(*service->options.identity);
  if (!context) return tl::unexpected("cannot serve TLS: " + context.error());
  service->tls = std::move(*context);
  return service;
}

void Service::serve(int descriptor, std::string peer) {
  std::make_shared<Connection>(shared_from_this(), descriptor, std::move(peer))->start();
}

void Service::in_turn(std::function<void()> handshake) {
  handshakes_.push_back(std::move(handshake));
  if (handshakes_.size() == 1) loop.post([self = shared_from_this()] { self->start_handshakes(); });
}

void Service::start_handshakes() {
  for (int started = 0; started < kHandshakeBatch && !handshakes_.empty(); ++started) {
    handshakes_.front()();
    handshakes_.pop_front();
  }
  if (!handshakes_.empty()) loop.post([self = shared_from_this()] { self->start_handshakes(); });
}

void Service::stop() {
  open = false;
  for (Connection* connection : connections) {
    if (connection->is_reading()) connection->close();
  }
  handshakes_.clear();
}

Outcome<std::unique_ptr<HttpServer>> HttpServer::listen(Loop& loop, Options options) {
  const auto made = Service::make(loop, std::move(options));
  if (!made) return tl::unexpected(made.error());
  const std::shared_ptr<Service>& service = *made;
  auto listener =
      Listener::open(loop, service->options.address, service->waiting,
                     [service](int descriptor, std::string peer) { service->serve(descriptor, std::move(peer)); });
  if (!listener) return tl::unexpected(listener.error());
  return std::make_unique<Server>(service, std::move(*listener));
}

}  // namespace berth::net
