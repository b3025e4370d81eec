#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace berth {

/// Keeps members in the order in which they were added.
using Json = nlohmann::ordered_json;

/// On one line, unless `indent` is given. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string dump(const Json& value, int indent = -1);
/// A discarded value where the text is not JSON.
[[nodiscard]] Json parse_or_discard(std::string_view text);
/// A score without the noise in its last digits.
[[nodiscard]] double tidy(double score);

}  // namespace berth
