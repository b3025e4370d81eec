#pragma once

#include "model/resources.h"
#include "model/time.h"
#include "os/directories.h"

namespace berth::agent {

/// What the whole machine has in use, by pods and by everything else.
struct MachineUse {
  /// Since boot, summed over all processors.
  Duration cpu_time{};
  /// Without what the kernel can reclaim.
  Bytes memory;
  /// On the file system that holds the data directory.
  Bytes disk;
};

[[nodiscard]] MachineUse read_machine_use(const fs::path& data_dir);

/// The disk space that a directory and its contents take. It can be slow, and is safe on any thread.
[[nodiscard]] Bytes size_of_tree(const fs::path& directory);

}  // namespace berth::agent
