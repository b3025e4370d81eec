#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "model/records.h"
#include "model/result.h"
#include "net/http.h"
#include "net/loop.h"
#include "placement/kernel.h"
#include "store/etcd/settings.h"

namespace berth {

struct ServerOptions {
  Mode mode = Mode::Single;
  net::Address listen;
  std::filesystem::path data_dir;
  /// What the configuration file sets, where one is given.
  std::optional<Settings> config;
  /// The server's own machine.
  Machine machine;
  Kernel kernel = Kernel::vector();
  /// Files in PEM, to present in place of the cluster's own certificate.
  std::string tls_certificate;
  std::string tls_key;
  /// A backup to make the cluster from.
  std::filesystem::path restore;
  /// None keeps the cluster in the data directory.
  std::optional<etcd::Settings> etcd;
  /// Empty is `secret.key` in the data directory.
  std::filesystem::path secret_key;
};

/// A cluster's server. It runs no pod itself: an agent that joins with `local_token` runs those of its own machine.
class Server {
 public:
  /// Opens or makes the cluster, writes the token files, and starts to listen.
  [[nodiscard]] static Result<std::unique_ptr<Server>> start(net::Loop& loop, const ServerOptions& options);

  virtual ~Server() = default;
  /// For other machines, and for this one.
  [[nodiscard]] virtual net::Address address() const = 0;
  [[nodiscard]] virtual net::Address local_address() const = 0;
  [[nodiscard]] virtual std::string join_token() const = 0;

  [[nodiscard]] virtual std::string local_token() const = 0;
};

}  // namespace berth
