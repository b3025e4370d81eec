#pragma once

#include <chrono>

namespace berth {

using Duration = std::chrono::milliseconds;
/// Since the Unix epoch on a server, since the start in a simulation.
using Time = std::chrono::sys_time<Duration>;

using namespace std::chrono_literals;

[[nodiscard]] inline double seconds(Duration span) { return std::chrono::duration<double>(span).count(); }

}  // namespace berth
