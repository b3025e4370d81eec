#pragma once

#include <memory>
#include <string>

#include "model/result.h"
#include "net/http.h"
#include "net/loop.h"
#include "server/setup/options.h"

namespace berth {

/// A cluster's server. It runs no pod itself: an agent that joins with `local_token` runs those of its own machine.
class Server {
 public:
  /// Opens or makes the cluster, writes the token files, and starts to listen.
  [[nodiscard]] static Result<std::unique_ptr<Server>> start(net::Loop& loop, const ServerOptions& options);

  virtual ~Server() = default;
  /// Where other machines reach the server.
  [[nodiscard]] virtual net::Address address() const = 0;
  /// Where programs on this machine reach it.
  [[nodiscard]] virtual net::Address local_address() const = 0;
  [[nodiscard]] virtual std::string join_token() const = 0;

  [[nodiscard]] virtual std::string local_token() const = 0;
};

}  // namespace berth
