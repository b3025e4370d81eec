#pragma once

#include <string_view>

namespace berth::agent {

/// The executable of `src/pause/`.
[[nodiscard]] std::string_view pause_program();

}  // namespace berth::agent
