#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>

#include "model/protocol.h"
#include "net/http_server.h"
#include "server/ledger.h"

namespace berth {

/// The connections of agents. Each speaks only for the node that it named in its hello.
class Sessions {
 public:
  explicit Sessions(Ledger& ledger) : ledger_(ledger) {}

  void accept(net::Exchange& exchange, Role role);
  /// Sends each node its assignment; or hangs up, where it is dead or gone.
  void address(const std::set<std::string>& nodes);

 private:
  using Id = std::uint64_t;
  struct Session {
    std::shared_ptr<net::WebSocket> socket;
    Role role = Role::Worker;
    /// Empty before the hello.
    std::string node;
  };

  void take(Id id, const std::string& text);
  void greet(Id id, const Hello& hello);
  /// With a last message, if one is given.
  void hang_up(Id id, const std::optional<FromServer>& farewell = std::nullopt);

  Ledger& ledger_;
  Id last_id_ = 0;
  std::unordered_map<Id, Session> sessions_;
  std::unordered_map<std::string, Id> by_node_;
};

}  // namespace berth
