#pragma once

#include <string_view>

#include "formats/json.h"

namespace berth {

/// The JSON Schema (draft 7) of a file of deployments, made from the tables of keys. Its named parts are under `$defs`.
/// A caller that moves them elsewhere gives the prefix with which they should refer to each other.
[[nodiscard]] Json deployment_schema(std::string_view reference_prefix = "#/$defs/");

}  // namespace berth
