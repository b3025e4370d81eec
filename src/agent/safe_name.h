#pragma once

#include <algorithm>
#include <string_view>

namespace berth::agent {

/// Whether a pod's name from the server is safe as one component of a path: lower-case letters, digits and hyphens.
[[nodiscard]] inline bool is_safe_name(std::string_view text) {
  constexpr std::size_t kLongest = 128;
  const auto allowed = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-'; };
  return !text.empty() && text.size() <= kLongest && std::ranges::all_of(text, allowed);
}

}  // namespace berth::agent
