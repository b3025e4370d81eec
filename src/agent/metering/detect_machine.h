#pragma once

#include <filesystem>

#include "model/node.h"

namespace berth {

/// This machine's name, capacity and standard labels. The disk is the one that holds `data_dir`.
[[nodiscard]] Machine detect_machine(const std::filesystem::path& data_dir);

}  // namespace berth
