#pragma once

#include <filesystem>
#include <vector>

#include "model/result.h"

// Making and listing directories. Nothing here throws.
namespace berth {

namespace fs = std::filesystem;

/// Makes the directory and any missing parents with mode 0711, so that other users can reach a path inside but cannot
/// list it. An existing directory is left as it is.
[[nodiscard]] Result<> make_directory(const fs::path& path);
/// The same, but the directory itself gets mode 0700.
[[nodiscard]] Result<> make_private_directory(const fs::path& path);
/// The paths in a directory, in no particular order. Empty if it cannot be read.
[[nodiscard]] std::vector<fs::path> entries_of(const fs::path& directory);
/// Follows symbolic links. When it returns false, `errno` says why.
[[nodiscard]] bool is_there(const fs::path& path);

}  // namespace berth
