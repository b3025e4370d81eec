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
struct Service : std::enable_shared_from_this<Service> {
  [[nodiscard]] static Outcome<std::shared_ptr<Service>> make(Loop& loop, HttpServer::Options options);
  Service(Loop& its_loop, HttpServer::Options its_options) : loop(its_loop), options(std::move(its_options)) {}

  /// Speaks HTTP on a socket that does not block, which it takes.
  void serve(int descriptor, std::string peer);
  /// Takes no more requests. Those that were handed over may still be answered.
  void stop();
  /// Starts handshakes a few to each turn of the loop. They are costly, and in a rush the clients that are nearly in
  /// must not wait behind all of them.
  void in_turn(std::function<void()> handshake);

  Loop& loop;
  HttpServer::Options options;
  /// Empty without an identity.
  TlsContext tls;
  WaitingRoom waiting{options.most_waiting};
  std::set<Connection*> connections;
  bool open = true;

 private:
  void start_handshakes();

  std::deque<std::function<void()>> handshakes_;
};

}  // namespace berth::net
