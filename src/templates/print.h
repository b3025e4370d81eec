#pragma once

#include <span>
#include <string>
#include <string_view>

#include "templates/value.h"

// Values as Go's fmt package prints them.
namespace berth::templates {

/// As %v.
[[nodiscard]] std::string printed(Allowance& allowance, const Value& value);
/// As fmt.Sprintf, which writes its complaints into the text: %!d(MISSING).
[[nodiscard]] std::string formatted(Allowance& allowance, std::string_view format, std::span<const Value> values);
/// As %q.
void write_quoted(Writer& out, std::string_view text, char mark = '"', bool only_ascii = false);
/// The fewest digits that read back as a finite number. An exponent is used if it is below `least` or above `most`.
[[nodiscard]] std::string shortest_float(double number, int least = -4, int most = 5);

}  // namespace berth::templates
