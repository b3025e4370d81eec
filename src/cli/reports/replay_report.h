#pragma once

#include <span>

#include "formats/json.h"
#include "sim/replay.h"

namespace berth::cli {

/// For `--json` and `--html`. Times are in seconds.
[[nodiscard]] Json replays_view(std::span<const Replay> replays);
void show_replays(std::span<const Replay> replays);

}  // namespace berth::cli
