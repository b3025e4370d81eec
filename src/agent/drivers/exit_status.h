#pragma once

#include "agent/drivers/driver.h"

namespace berth::agent {

/// Interprets a status from `waitpid`, for a process that has just ended.
[[nodiscard]] Ending ending_of(int wait_status);
/// Interprets the exit code that a container engine reports for a container or a command.
[[nodiscard]] Ending ending_for(int exit_code, Time at);

}  // namespace berth::agent
