#pragma once

#include <sys/types.h>

#include "agent/drivers/driver.h"
#include "agent/drivers/process/cgroup.h"
#include "os/descriptor.h"

namespace berth::agent {

/// The standard descriptors of a program.
struct Stdio {
  int output = -1;
  int errors = output;
  /// -1 is /dev/null. A terminal becomes the program's controlling one.
  int input = -1;
};

/// Starts the program as a child, in a process group of its own, with no descriptor but those of `stdio`.
/// It is killed if the calling thread ends. Returns once it is known whether the command could be run.
/// The program is in the cgroup from its first instruction. The error is `Unavailable` only if the node is at fault.
[[nodiscard]] Result<pid_t> spawn(const Launch& launch, Stdio stdio, const Cgroup& cgroup = {});

}  // namespace berth::agent
