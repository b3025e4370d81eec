#pragma once

#include <filesystem>
#include <string>

#include "store/layout.h"

// A backup is lines of text: one of JSON that names the format and holds the key of the secrets; one for each record,
// with its key as a JSON string, a space and its value; and one of JSON with the SHA-256 of all that came before.
namespace berth {

struct Backup {
  Stored stored;
  /// Empty where the cluster has no secrets.
  std::string secret_key;
};

[[nodiscard]] Result<std::string> write_backup(Store& store, const std::string& secret_key);
/// Refuses a file that is no backup, is of a later format, or was cut short or changed.
[[nodiscard]] Result<Backup> read_backup(const std::filesystem::path& file);

}  // namespace berth
