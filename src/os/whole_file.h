#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/result.h"

// Reading and writing a whole file at once, for Berth's own files and the kernel's. There is no limit on size, so a
// user's files are read through `formats/document/source.h` instead.
namespace berth {

[[nodiscard]] Result<std::string> read_file(const std::filesystem::path& file);

/// What a written file must survive. `PowerLoss` waits for the disk.
enum class Survives { Crash, PowerLoss };
/// Replaces the file atomically: a reader sees the old text or the new, and never a part. The file gets mode 0600.
[[nodiscard]] Result<> replace_file(const std::filesystem::path& file, std::string_view text,
                                    Survives survives = Survives::PowerLoss);

}  // namespace berth
