#pragma once

#include <string>

#include "formats/json.h"

namespace berth {

/// YAML in block style, ending in a newline. Text is quoted wherever a YAML reader could take it for something else.
[[nodiscard]] std::string to_yaml(const Json& value);

}  // namespace berth
