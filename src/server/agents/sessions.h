#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "model/protocol.h"
#include "net/http_server.h"
#include "server/agents/input_feed.h"
#include "server/agents/name_feed.h"
#include "server/agents/order_packer.h"
#include "server/agents/sending_queue.h"
#include "server/auth/vault.h"
#include "server/state/committer.h"

namespace berth {

/// The WebSocket connections of agents. It applies their messages to the cluster, and sends them their assignments. A
/// connection speaks only for the node that it named in its hello.
class Sessions {
 public:
  /// Take what a node's agent sends for a user who is waiting.
  struct Relays {
    std::function<void(const std::string& node, LogPage page)> on_log;
    std::function<void(const std::string& node, ExecMessage message)> on_exec;
    /// The node's connection has ended.
    std::function<void(const std::string& node)> on_hang_up;
  };
  /// What is known of an agent before it has spoken.
  struct Caller {
    Role role = Role::Worker;
    std::string address;
    /// Set if it was admitted by a known agent id instead of a token. Its hello must then give the same id.
    std::string agent;
  };

  /// `term` goes into each Assignment, so that agents can tell this leader from an earlier one. It is 0 on SQLite.
  Sessions(net::Loop& loop, Committer& committer, Vault& vault, std::uint64_t term, Relays relays)
      : loop_(loop),
        committer_(committer),
        packer_(vault),
        inputs_(loop, committer, vault, *this),
        names_(loop, committer, *this),
        term_(term),
        relays_(std::move(relays)),
        resume_(loop) {}

  void accept(net::Exchange& exchange, Caller caller);
  /// To be called after each commit, with the nodes whose assignments it changed. It sends for a short time, and leaves
  /// the rest to later commits, which it asks for. A node that is dead or removed is disconnected instead.
  void send_assignments(const std::set<std::string>& nodes);
  /// Returns false where the node is not connected.
  bool send(const std::string& node, const FromServer& message);
  /// Whether the node is connected, and its assignment is too large for it. See `control/nodes/overflow.h`.
  [[nodiscard]] bool overflows(const std::string& node) const;
  [[nodiscard]] InputFeed& inputs() { return inputs_; }
  [[nodiscard]] NameFeed& names() { return names_; }

 private:
  using Id = std::uint64_t;
  struct Session {
    std::shared_ptr<net::WebSocket> socket;
    Caller caller;
    /// Empty before the hello.
    std::string node;
    /// Closes the connection unless the hello comes first.
    std::unique_ptr<net::Timer> deadline;
    /// See `Hello::instance`.
    std::string instance;

    /// The hellos of other connections that claim its node. They wait until this one answers or is closed.
    std::map<Id, Hello> rivals;
    /// Set while it is being asked whether it is still there. It closes the connection unless the answer comes first.
    std::unique_ptr<net::Timer> probe;
    bool warned_of_rival = false;

    AgentHoldings holdings;
    /// The pods that were left out of its last list, which are added to its reports.
    std::vector<PodStatus> left_out;
    bool overflows = false;
    /// The size and the revision of a large list that it has not answered yet.
    std::size_t unanswered_bytes = 0;
    std::uint64_t unanswered_revision = 0;
    /// The pods of the lists that it has been sent since its last report.
    std::size_t unanswered_pods = 0;
  };

  void take(Id id, const std::string& text);
  /// The part of taking a heartbeat that cannot wait, and that may interrupt long work. See
  /// `Committer::is_interrupted`.
  void acknowledge_heartbeat(Id id);
  void apply(Session& session, FromAgent message);
  void admit(Id id, Hello hello);
  /// Makes the hello wait while the connection that has its node is asked whether it is still there.
  void challenge(Id holder, Id rival, Hello hello);
  void refuse_rivals(Session& holder);
  /// Returns how many pods were sent.
  std::size_t send_assignment(Session& session, const NodeEntry& node);
  void set_overflow(Session& session, const NodeEntry& node, bool overflows);
  /// Counts its large list as delivered, which lets the lists that wait go out.
  void mark_answered(Session& session);
  /// Closes the connection, after sending `farewell` if there is one.
  void hang_up(Id id, const std::optional<FromServer>& farewell = std::nullopt);

  net::Loop& loop_;
  Committer& committer_;
  OrderPacker packer_;
  InputFeed inputs_;
  NameFeed names_;
  std::uint64_t term_;
  Relays relays_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
  Id last_id_ = 0;
  std::unordered_map<Id, Session> sessions_;
  std::unordered_map<std::string, Id> by_node_;
  /// The sum of the sessions' `unanswered_bytes`.
  std::size_t unanswered_bytes_ = 0;
  /// The nodes whose lists wait for a large one to be answered.
  std::set<std::string> postponed_;
  net::Timer resume_;
  SendingQueue unsent_{loop_, [this] { committer_.commit_soon(); }};
};

}  // namespace berth
