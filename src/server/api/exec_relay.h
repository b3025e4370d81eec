#pragma once

#include <map>
#include <memory>

#include "model/exec.h"
#include "net/http_server.h"
#include "server/api/route.h"

namespace berth {

/// The route `/pods/ID/exec`: a WebSocket whose messages it passes to the pod's agent, and back.
class ExecRelay {
 public:
  ExecRelay(net::Loop& loop, Committer& committer, Sessions& agents, const Keyring& keyring, const Vault& vault)
      : committer_(committer), agents_(agents), keyring_(keyring), vault_(vault), timer_(loop) {}

  Result<> serve(const std::shared_ptr<net::Exchange>& exchange, const Call& call);
  /// Takes an agent's message. It is ignored unless it comes from the node that was asked.
  void take(const std::string& node, ExecMessage message);
  /// Ends the sessions on a node whose agent has gone, and so has killed their commands.
  void on_hang_up(const std::string& node);

 private:
  struct Session {
    std::shared_ptr<net::WebSocket> client;
    /// Kept to find out whether its token has been revoked.
    net::Request request;
    std::string pod;
    AuditEntry audit;
    /// Empty until the client's first message.
    std::string node;
    /// What waits for the event to be stored. None after that.
    std::optional<std::vector<ExecMessage>> held = std::vector<ExecMessage>();
    /// The bytes of input that the agent has yet to take.
    std::size_t in_flight = 0;
  };

  void from_client(std::uint64_t id, const std::string& text);
  [[nodiscard]] Result<> start(std::uint64_t id, ExecMessage& message);
  void on_event_stored(std::uint64_t id, const Result<>& stored);
  void end_revoked();
  /// `error` is for the client, if it is still there.
  void end(std::uint64_t id, const std::string& error);

  Committer& committer_;
  Sessions& agents_;
  const Keyring& keyring_;
  const Vault& vault_;
  std::uint64_t last_id_ = 0;
  std::map<std::uint64_t, Session> sessions_;
  net::Timer timer_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

}  // namespace berth
