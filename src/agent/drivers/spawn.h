#pragma once

#include <sys/types.h>

#include "agent/drivers/cgroup.h"
#include "agent/drivers/driver.h"
#include "os/files.h"

namespace berth::agent {

/// Starts the program as a child, in a process group of its own, with no descriptor but `output` as its standard output
/// and error. It is killed if the calling thread ends. Returns once it is known whether the command could be run.
/// The program is in the cgroup from its first instruction.
[[nodiscard]] Result<pid_t> spawn(const Launch& launch, const Descriptor& output, const Cgroup& cgroup = {});

/// What a status from `waitpid` means.
[[nodiscard]] Ending ending_of(int wait_status);

/// The null-terminated array that `exec` takes. It points into `texts`.
[[nodiscard]] std::vector<char*> pointers_to(const std::vector<std::string>& texts);

}  // namespace berth::agent
