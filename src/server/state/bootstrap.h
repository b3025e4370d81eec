#pragma once

#include <filesystem>
#include <optional>

#include "server/state/backup.h"

namespace berth {

/// Loads the cluster from the store. If the store holds none, creates one: from the backup if there is one, else with a
/// new id, new tokens and a new TLS key. Refuses to restore a backup over a cluster.
[[nodiscard]] Result<Stored> open_cluster(Store& store, std::optional<Backup> backup,
                                          const std::filesystem::path& secret_key);

}  // namespace berth
