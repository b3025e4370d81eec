#include "net/internal/server_state.h"

#include "net/internal/connection.h"

namespace berth::net {
namespace {

constexpr int kHandshakeBatch = 8;

}  // namespace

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

}  // namespace berth::net
