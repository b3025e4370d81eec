#pragma once

#include "server/api/api.h"
#include "server/setup/options.h"

namespace berth {

/// All that a server holds only while it decides for the cluster. Destroying it hangs up on the agents and the streams.
class Leader {
 public:
  Leader(net::Loop& loop, std::unique_ptr<Store> store, Stored stored, const ServerOptions& options,
         ServerContext post);

  /// Lists the server's own machine, and applies the configuration file.
  Result<> begin(const ServerOptions& options);
  /// False while it cannot be sure that no other server has taken over.
  [[nodiscard]] bool is_current() const { return ledger_.is_current(); }
  [[nodiscard]] Api& api() { return api_; }

 private:
  /// Looks for the key of the secrets until it is there, and then sends them to the pods that wait.
  void await_key();

  ServerContext post_;
  Vault vault_;
  Ledger ledger_;
  Api api_;
  net::Timer key_timer_;
};

}  // namespace berth
