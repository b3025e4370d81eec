#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

// Environment variables, and the defaults that apply without them.
namespace berth::cli {

constexpr std::uint16_t kDefaultPort = 6470;

/// The value of an environment variable; empty if it is not set.
[[nodiscard]] std::string environment(const char* name);
/// `berth/PART` under XDG_DATA_HOME, else under ~/.local/share.
[[nodiscard]] std::filesystem::path default_directory(const std::string& part);

}  // namespace berth::cli
