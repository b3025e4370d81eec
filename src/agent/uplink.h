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
    /// Anything but a refusal.
    std::function<void(FromServer)> on_message;
    /// A server will not have this agent. Returns whether to go on trying.
    std::function<bool(const std::string& why)> on_refused;
  };

  /// The first attempt is made from the loop.
  Uplink(net::Loop& loop, std::vector<net::Address> servers, net::Headers credentials, Handlers handlers);

  /// Dropped where there is no connection.
  void send(const FromAgent& message);
  /// The server has accepted this agent, so the next attempt, if one is needed, comes soon.
  void settle();
  /// Hangs up and tries the next server. A problem is logged once for each spell without a server.
  void retry(const std::string& problem);
  /// From now on, a server that says nothing for so long is left for the next. 0 waits for ever.
  void expect_word_every(Duration patience);
  /// For good.
  void close();

 private:
  void connect();
  void await_word();
  void receive(const std::string& text);
  void on_declined(const net::Response& response);
  void refused(const std::string& why);

  net::Loop& loop_;
  std::vector<net::Address> servers_;
  net::Headers credentials_;
  Handlers handlers_;
  std::size_t current_ = 0;
  std::shared_ptr<net::WebSocket> socket_;
  net::Timer timer_;
  Duration pause_;
  Duration patience_{};
  std::minstd_rand random_{std::random_device()()};
  std::set<std::string> logged_;
  bool settled_ = false;
};

}  // namespace berth::agent
