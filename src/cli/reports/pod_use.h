#pragma once

#include <string>

#include "formats/json.h"

// A pod's measured use, from its view, as cells of a table. Each is `-` where the pod is not measured.
namespace berth::cli {

[[nodiscard]] bool is_measured(const Json& pod);
/// In cores.
[[nodiscard]] std::string cpu_used_by(const Json& pod);
[[nodiscard]] std::string memory_used_by(const Json& pod);

}  // namespace berth::cli
