#pragma once

#include <filesystem>
#include <optional>

#include "server/state/backup.h"

namespace berth {

/// Loads the store's cluster. Where it holds none, makes one: from the backup if there is one, else with a new id, new
/// tokens and a new TLS key. A backup is never restored over a cluster.
[[nodiscard]] Result<Stored> open_cluster(Store& store, std::optional<Backup> backup,
                                          const std::filesystem::path& secret_key);

}  // namespace berth
