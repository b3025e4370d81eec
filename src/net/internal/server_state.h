#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <string>

#include "net/http_server.h"
#include "net/internal/idle_connections.h"
#include "net/internal/tls.h"

namespace berth::net {

class Connection;

/// What a server shares with its connections, which may outlive it.
struct ServerState : std::enable_shared_from_this<ServerState> {
  [[nodiscard]] static Outcome<std::shared_ptr<ServerState>> make(Loop& loop, HttpServer::Options options);
  ServerState(Loop& its_loop, HttpServer::Options its_options) : loop(its_loop), options(std::move(its_options)) {}

  /// Takes ownership of a non-blocking socket, and serves HTTP on it.
  void serve(int descriptor, std::string peer);
  /// Takes no more requests. Those that were handed over may still be answered.
  void stop();
  /// Queues a TLS handshake. Only a few start in each turn of the loop: they are costly, and when many clients arrive
  /// at once, those already connected must not wait behind all of them.
  void queue_handshake(std::function<void()> handshake);

  Loop& loop;
  HttpServer::Options options;
  /// Empty without an identity.
  TlsContext tls;
  IdleConnections idle{options.most_idle};
  std::set<Connection*> connections;
  bool open = true;

 private:
  void start_handshakes();

  struct Handshake {
    std::chrono::steady_clock::time_point since;
    std::function<void()> start;
  };
  std::deque<Handshake> handshakes_;
};

}  // namespace berth::net
