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

/// The WebSocket connections of agents. It applies their messages to the cluster, and sends them their assignments. A
/// connection speaks only for the node that it named in its hello.
class Sessions {
 public:
  using OnLog = std::function<void(const std::string& node, LogPage page)>;
  /// What is known of an agent before it has spoken.
  struct Caller {
    Role role = Role::Worker;
    std::string address;
    /// Set if it was admitted by a known agent id instead of a token. Its hello must then give the same id.
    std::string agent;
  };

  /// `term` goes into each Assignment, so that agents can tell this leader from an earlier one. It is 0 on SQLite.
  Sessions(net::Loop& loop, Committer& committer, Vault& vault, std::uint64_t term, OnLog on_log)
      : loop_(loop), committer_(committer), vault_(vault), term_(term), on_log_(std::move(on_log)) {}

  void accept(net::Exchange& exchange, Caller caller);
  /// Sends each of the nodes its assignment. A node that is dead or removed is disconnected instead.
  void send_assignments(const std::set<std::string>& nodes);
  /// Returns false where the node is not connected.
  bool send(const std::string& node, const FromServer& message);

 private:
  using Id = std::uint64_t;
  struct Session {
    std::shared_ptr<net::WebSocket> socket;
    Caller caller;
    /// Empty before the hello.
    std::string node;
    /// Closes the connection unless the hello comes first.
    std::unique_ptr<net::Timer> deadline;
  };

  void take(Id id, const std::string& text);
  void admit(Id id, Hello hello);
  /// Closes the connection, after sending `farewell` if there is one.
  void hang_up(Id id, const std::optional<FromServer>& farewell = std::nullopt);

  net::Loop& loop_;
  Committer& committer_;
  Vault& vault_;
  std::uint64_t term_;
  OnLog on_log_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
  Id last_id_ = 0;
  std::unordered_map<Id, Session> sessions_;
  std::unordered_map<std::string, Id> by_node_;
};

}  // namespace berth
