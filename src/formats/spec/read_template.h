#pragma once

#include "formats/document/reader.h"
#include "model/spec.h"

namespace berth {

/// Reads the keys of a deployment that say what its pods run and need.
void read_template(Reader& in, const Value& deployment, Kind kind, PodTemplate& pod);

[[nodiscard]] Result<std::string> parse_image(std::string_view text);
/// Lower-case letters, digits and inner hyphens, 63 at most.
[[nodiscard]] Result<std::string> parse_dns_name(std::string_view text);
/// Letters, digits and underscores, not starting with a digit.
[[nodiscard]] Result<std::string> parse_variable_name(std::string_view text);

}  // namespace berth
