#pragma once

#include "cli/terminal/output.h"

namespace berth::cli {

inline constexpr auto& present = print_result;

}  // namespace berth::cli
