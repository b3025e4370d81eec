#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/result.h"

// Whole files of Berth's own, and of the kernel's. What a user wrote is read through `source.h`, which has limits.
namespace berth {

[[nodiscard]] Result<std::string> read_file(const std::filesystem::path& file);
/// Replaces the file in one step, durably. Only the owner can read it.
[[nodiscard]] Result<> write_private(const std::filesystem::path& file, std::string_view text);

}  // namespace berth
