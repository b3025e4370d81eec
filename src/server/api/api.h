#pragma once

#include <memory>
#include <string>
#include <vector>

#include "net/http_server.h"
#include "server/agents/sessions.h"
#include "server/api/event_feed.h"
#include "server/api/log_relay.h"
#include "server/api/route.h"

namespace berth {

/// Checks each request's token, and takes the request to whatever answers it.
class Api {
 public:
  Api(net::Loop& loop, Ledger& ledger, Vault& vault, const ServerContext& post);

  void handle(const std::shared_ptr<net::Exchange>& exchange);

 private:
  using Arguments = std::vector<std::string>;

  void admit_agent(net::Exchange& exchange);
  void dispatch(const std::shared_ptr<net::Exchange>& exchange);
  void read_body(const std::shared_ptr<net::Exchange>& exchange, const Route& route, Arguments arguments);
  void run(const std::shared_ptr<net::Exchange>& exchange, const Route& route, Arguments arguments,
           Result<Submission> submission);

  net::Loop& loop_;
  Ledger& ledger_;
  const ServerContext& post_;
  Vault& vault_;
  Sessions sessions_;
  EventFeed events_;
  LogRelay logs_;
  std::vector<Route> routes_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

}  // namespace berth
