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

/// The same for `POD` or `POD.TASK`.
[[nodiscard]] inline bool is_safe_program_name(std::string_view text) {
  return is_safe_name(text.substr(0, text.find('.'))) && is_safe_name(text.substr(text.find('.') + 1));
}

}  // namespace berth::agent
