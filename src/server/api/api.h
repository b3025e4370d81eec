#pragma once

#include <memory>
#include <string>
#include <vector>

#include "net/http_server.h"
#include "server/agents/sessions.h"
#include "server/api/event_feed.h"
#include "server/api/exec_relay.h"
#include "server/api/log_relay.h"
#include "server/api/route.h"

namespace berth {

/// The leader's HTTP interface. It checks each request's token and passes the request to its route. It owns the agents'
/// sessions and the streams of events, logs and commands.
class Api {
 public:
  Api(net::Loop& loop, Committer& committer, Vault& vault, const ServerContext& context);

  void handle(const std::shared_ptr<net::Exchange>& exchange);

 private:
  using Arguments = std::vector<std::string>;

  /// Answers with the error, and records it in the audit unless the request only reads, and was allowed to.
  void reject(net::Exchange& exchange, const Error& error);
  void end_expired_streams();
  void admit_agent(net::Exchange& exchange);
  void dispatch(const std::shared_ptr<net::Exchange>& exchange, const Bearer& bearer);
  void read_body(const std::shared_ptr<net::Exchange>& exchange, const Route& route, Arguments arguments);
  void run(const std::shared_ptr<net::Exchange>& exchange, const Route& route, Arguments arguments,
           Result<Submission> submission);
  void change(const std::shared_ptr<net::Exchange>& exchange, const Route& route, Call& call);

  net::Loop& loop_;
  Committer& committer_;
  const ServerContext& context_;
  Vault& vault_;
  Sessions sessions_;
  SlicedReplies replies_;
  EventFeed events_;
  LogRelay logs_;
  ExecRelay execs_;
  std::vector<Route> routes_;
  net::Timer expiry_timer_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

}  // namespace berth
