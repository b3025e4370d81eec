#pragma once

#include "server/api/api.h"
#include "server/setup/options.h"

namespace berth {

/// Everything that a server holds only while it leads: the cluster, the secrets and the API. Destroying it closes the
/// agents' connections and every stream.
class Leader {
 public:
  Leader(net::Loop& loop, std::unique_ptr<Store> store, Stored stored, const ServerOptions& options,
         ServerContext context);

  /// Adds the server's own machine as a node, and applies the configuration file. Fails only if that file does not fit.
  Result<> begin(const ServerOptions& options);
  /// False while it cannot be sure that no other server has taken over.
  [[nodiscard]] bool is_current() const { return committer_.is_current(); }
  [[nodiscard]] Api& api() { return api_; }

 private:
  /// Polls for the key of the secrets. Once it is there, sends every assignment again, with the secrets in it.
  void await_key();

  ServerContext context_;
  Vault vault_;
  Committer committer_;
  Api api_;
  net::Timer key_timer_;
};

}  // namespace berth
