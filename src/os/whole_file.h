#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/result.h"

// Whole files of Berth's own, and of the kernel's. What a user wrote is read through `source.h`, which has limits.
namespace berth {

[[nodiscard]] Result<std::string> read_file(const std::filesystem::path& file);

enum class Survives { Crash, PowerLoss };
/// A reader sees the old text or the new, and never a part. Only the owner can read it.
[[nodiscard]] Result<> replace_file(const std::filesystem::path& file, std::string_view text,
                                    Survives survives = Survives::PowerLoss);

}  // namespace berth
