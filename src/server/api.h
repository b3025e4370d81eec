#pragma once

#include <memory>
#include <string>
#include <vector>

#include "net/http_server.h"
#include "server/event_feed.h"
#include "server/ledger.h"
#include "server/route.h"
#include "server/sessions.h"

namespace berth {

/// Checks each request's token, and takes the request to whatever answers it.
class Api {
 public:
  Api(net::Loop& loop, Ledger& ledger, Credentials credentials, std::string local_token);

  void handle(const std::shared_ptr<net::Exchange>& exchange);

 private:
  void dispatch(const std::shared_ptr<net::Exchange>& exchange);
  void run(const std::shared_ptr<net::Exchange>& exchange, const Route& route, std::vector<std::string> arguments);

  Ledger& ledger_;
  Credentials credentials_;
  std::string local_token_;
  Sessions sessions_;
  EventFeed events_;
  std::vector<Route> routes_;
};

}  // namespace berth
