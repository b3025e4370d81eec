#pragma once

#include "agent/drivers/driver.h"

namespace berth::agent {

/// Interprets a status from `waitpid`, for a process that has just ended.
[[nodiscard]] Ending ending_of(int wait_status);
/// Interprets the exit code that a container engine reports for a container or a command.
[[nodiscard]] Ending ending_for(int exit_code, Time at);
/// For a program that could not be started. `ErrorCode::Unavailable` is the node's fault, and so is not a crash.
[[nodiscard]] Ending ending_of_failed_start(const Error& error);

}  // namespace berth::agent
