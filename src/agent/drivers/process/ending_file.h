#pragma once

#include "agent/drivers/driver.h"
#include "os/directories.h"

// Storing how a run ended, even if the disk has filled up meanwhile. Were that lost, a finished batch would run again.
namespace berth::agent {

/// Takes the disk space for the ending. Call it before the run starts.
[[nodiscard]] Result<> reserve_ending(const fs::path& pod_dir);
/// On failure `errno` says why.
[[nodiscard]] bool store_ending(const fs::path& pod_dir, const Ending& ending);

}  // namespace berth::agent
