#pragma once

#include <functional>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "model/protocol.h"
#include "net/web_socket.h"

namespace berth::agent {

/// Keeps a connection to one of the servers, trying each in turn for as long as it lives.
class Uplink {
 public:
  struct Handlers {
    /// A new connection is being made, and what is sent now is its first message.
    std::function<void()> on_connecting;
    /// Gets every message except a refusal.
    std::function<void(FromServer)> on_message;
    /// A server has refused this agent. See `FromServer::duplicate`. Returns whether to keep trying.
    std::function<bool(const std::string& why, bool duplicate)> on_refused;
  };

  /// The first attempt is made from the loop.
  Uplink(net::Loop& loop, std::vector<net::Address> servers, net::Headers credentials, Handlers handlers);

  /// The message is dropped if there is no connection. One that no server would take ends the connection.
  void send(const FromAgent& message);
  /// Call this once the server has accepted the agent. It resets the pause between attempts to the shortest.
  void mark_accepted();
  /// Hangs up and tries the next server. Each distinct problem is logged once, until a server accepts the agent again.
  void retry(const std::string& problem);
  /// If a server sends nothing for this long, the next one is tried. 0 waits for ever.
  void set_silence_limit(Duration limit);
  /// Hangs up, and makes no further attempt.
  void close();

 private:
  void connect();
  void restart_silence_timer();
  void receive(const std::string& text);
  void on_declined(const net::Response& response);
  void refused(const std::string& why, bool duplicate = false);

  net::Loop& loop_;
  std::vector<net::Address> servers_;
  net::Headers credentials_;
  Handlers handlers_;
  std::size_t current_ = 0;
  std::shared_ptr<net::WebSocket> socket_;
  net::Timer timer_;
  Duration pause_;
  Duration silence_limit_{};
  std::minstd_rand random_{std::random_device()()};
  std::set<std::string> logged_;
  bool accepted_ = false;
};

}  // namespace berth::agent
