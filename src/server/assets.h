#pragma once

#include <string_view>

// Files that the build puts inside the binary.
namespace berth::assets {

/// Each is empty in a build without the dashboard.
[[nodiscard]] std::string_view script();
[[nodiscard]] std::string_view style();

[[nodiscard]] std::string_view openapi();

}  // namespace berth::assets
