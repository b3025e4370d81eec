#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>

#include "model/protocol.h"
#include "net/http_server.h"
#include "server/auth/vault.h"
#include "server/state/committer.h"

namespace berth {

/// The connections of agents. Each speaks only for the node that it named in its hello.
class Sessions {
 public:
  using OnLog = std::function<void(const std::string& node, LogPage page)>;
  /// What is known of an agent before it has spoken.
  struct Caller {
    Role role = Role::Worker;
    std::string address;
    /// The only id that it may give, where it was let in by that and not by a token.
    std::string agent;
  };

  /// `term` is as in an Assignment.
  Sessions(net::Loop& loop, Ledger& ledger, Vault& vault, std::uint64_t term, OnLog on_log)
      : loop_(loop), ledger_(ledger), vault_(vault), term_(term), on_log_(std::move(on_log)) {}

  void accept(net::Exchange& exchange, Caller caller);
  /// Sends each node its assignment; or hangs up, where it is dead or gone.
  void address(const std::set<std::string>& nodes);
  /// Returns false where the node is not connected.
  bool send(const std::string& node, const FromServer& message);

 private:
  using Id = std::uint64_t;
  struct Session {
    std::shared_ptr<net::WebSocket> socket;
    Caller caller;
    /// Empty before the hello.
    std::string node;
    /// Until the hello.
    std::unique_ptr<net::Timer> deadline;
  };

  void take(Id id, const std::string& text);
  void greet(Id id, Hello hello);
  /// With a last message, if one is given.
  void hang_up(Id id, const std::optional<FromServer>& farewell = std::nullopt);

  net::Loop& loop_;
  Ledger& ledger_;
  Vault& vault_;
  std::uint64_t term_;
  OnLog on_log_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
  Id last_id_ = 0;
  std::unordered_map<Id, Session> sessions_;
  std::unordered_map<std::string, Id> by_node_;
};

}  // namespace berth
