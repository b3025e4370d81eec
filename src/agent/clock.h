#pragma once

#include "model/time.h"

namespace berth::agent {

/// The wall clock, because these times are stored and read again after a reboot.
[[nodiscard]] inline Time now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

}  // namespace berth::agent
