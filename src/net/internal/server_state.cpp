#include "net/internal/server_state.h"

#include "net/internal/connection.h"

namespace berth::net {
namespace {

constexpr int kHandshakeBatch = 8;
/// Once the oldest has waited this long, the newest goes first. The oldest might give up halfway through, and under a
/// lasting overload so would every one.
constexpr std::chrono::seconds kLongWait{5};

}  // namespace

Outcome<std::shared_ptr<ServerState>> ServerState::make(Loop& loop, HttpServer::Options options) {
  auto server = std::make_shared<ServerState>(loop, std::move(options));
  if (!server->options.identity) return server;
  auto context = make_server_context(*server->options.identity);
  if (!context) return tl::unexpected("cannot serve TLS: " + context.error());
  server->tls = std::move(*context);
  return server;
}

void ServerState::serve(int descriptor, std::string peer) {
  std::make_shared<Connection>(shared_from_this(), descriptor, std::move(peer))->start();
}

void ServerState::queue_handshake(std::function<void()> handshake) {
  handshakes_.push_back({std::chrono::steady_clock::now(), std::move(handshake)});
  if (handshakes_.size() == 1) loop.post([self = shared_from_this()] { self->start_handshakes(); });
}

void ServerState::start_handshakes() {
  for (int started = 0; started < kHandshakeBatch && !handshakes_.empty(); ++started) {
    if (std::chrono::steady_clock::now() - handshakes_.front().since < kLongWait) {
      handshakes_.front().start();
      handshakes_.pop_front();
    } else {
      handshakes_.back().start();
      handshakes_.pop_back();
    }
  }
  if (!handshakes_.empty()) loop.post([self = shared_from_this()] { self->start_handshakes(); });
}

void ServerState::stop() {
  open = false;
  for (Connection* connection : connections) {
    if (connection->is_reading()) connection->close();
  }
  handshakes_.clear();
}

}  // namespace berth::net
