#pragma once

#include <memory>
#include <string>
#include <vector>

#include "net/http_server.h"
#include "server/event_feed.h"
#include "server/log_relay.h"
#include "server/route.h"
#include "server/sessions.h"

namespace berth {

/// Checks each request's token, and takes the request to whatever answers it.
class Api {
 public:
  /// `own_address` is that of the server's machine, and so of any agent that connects over loopback.
  Api(net::Loop& loop, Ledger& ledger, Keyring& keyring, Vault& vault, std::string own_address);

  /// The refusal that a request earns by its head alone, if any.
  [[nodiscard]] std::optional<net::Response> screen(const net::Request& request) const;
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
  Keyring& keyring_;
  Vault& vault_;
  Sessions sessions_;
  EventFeed events_;
  LogRelay logs_;
  std::vector<Route> routes_;
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

}  // namespace berth
