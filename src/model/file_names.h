#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>

// The names in a spec that become parts of a path on a node. The reader and the agent both check them with these.
namespace berth {

/// Up to 63 lower-case letters and digits, with `-` and `_` between them. So it is one component of a path, and has
/// no dot.
[[nodiscard]] inline bool is_volume_name(std::string_view name) {
  constexpr std::size_t kLongest = 63;
  const auto is_letter_or_digit = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); };
  return !name.empty() && name.size() <= kLongest && is_letter_or_digit(name.front()) &&
         is_letter_or_digit(name.back()) &&
         std::ranges::all_of(name, [&](char c) { return is_letter_or_digit(c) || c == '-' || c == '_'; });
}

/// The variable in which a pod finds the volume.
[[nodiscard]] inline std::string volume_variable(std::string name) {
  for (char& letter : name) letter = letter == '-' || letter == '.' ? '_' : static_cast<char>(std::toupper(letter));
  return "VOLUME_" + name;
}

/// Whether the path stays within the directory that it is relative to: it is not absolute, and no component is `..`.
[[nodiscard]] inline bool is_relative_directory(std::string_view path) {
  const bool climbs =
      path == ".." || path.starts_with("../") || path.ends_with("/..") || path.find("/../") != std::string_view::npos;
  return !path.empty() && !path.starts_with('/') && !climbs && path.find('\0') == std::string_view::npos;
}

}  // namespace berth
