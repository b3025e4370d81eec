#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace berth {

/// Keeps members in the order in which they were added.
using Json = nlohmann::ordered_json;

/// On one line, unless `indent` is given. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string dump(const Json& value, int indent = -1);
/// Where the text is not JSON, the result's `is_discarded()` is true.
[[nodiscard]] Json parse_or_discard(std::string_view text);
/// Rounds a score to nine decimals, so that floating-point noise does not show in output.
[[nodiscard]] double tidy(double score);

}  // namespace berth
