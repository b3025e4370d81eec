#pragma once

#include <optional>
#include <string>

#include "model/credentials.h"
#include "server/setup/options.h"
#include "server/state/backup.h"

namespace berth {

/// Returns the credentials of the cluster in etcd. If etcd holds none yet, the server that wins an election creates it
/// first. Blocks, and gives up after 20 seconds. A backup is never restored over a cluster.
[[nodiscard]] Result<Credentials> join_or_create_cluster(const ServerOptions& options, std::optional<Backup> backup);

/// Decodes the credentials record as etcd holds it.
[[nodiscard]] Result<Credentials> credentials_in(const std::string& record);

}  // namespace berth
