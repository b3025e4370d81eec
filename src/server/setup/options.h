#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "model/records.h"
#include "net/http.h"
#include "placement/kernel.h"
#include "store/etcd/settings.h"

namespace berth {

/// What `berth server` was started with.
struct ServerOptions {
  Mode mode = Mode::Single;
  net::Address listen;
  std::filesystem::path data_dir;
  /// What the configuration file sets, where one is given.
  std::optional<Settings> config;
  /// The server's own machine.
  Machine machine;
  Kernel kernel = Kernel::vector();
  /// PEM files to present in place of the cluster's own certificate.
  std::string tls_certificate;
  std::string tls_key;
  /// A backup to make the cluster from.
  std::filesystem::path restore;
  /// Without it, the cluster is kept in SQLite, in the data directory.
  std::optional<etcd::Settings> etcd;
  /// The file with the key of the secrets. If empty, it is `secret.key` in the data directory.
  std::filesystem::path secret_key;
};

}  // namespace berth
