#pragma once

#include "cli/command.h"
#include "sim/change_trial.h"

namespace berth::cli {

/// Prints the result of `simulate --with`, and returns the exit status.
[[nodiscard]] int report_change(const Arguments& arguments, const ChangeTrial& trial);

}  // namespace berth::cli
