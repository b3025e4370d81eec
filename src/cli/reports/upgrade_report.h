#pragma once

#include "cli/command.h"
#include "sim/upgrade.h"

namespace berth::cli {

/// Prints the result of `simulate --drain-each`, and returns the exit status.
[[nodiscard]] int report_upgrade(const Arguments& arguments, const std::string& label,
                                 const std::vector<DrainTrial>& trials);

}  // namespace berth::cli
