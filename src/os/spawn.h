#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "model/result.h"

namespace berth {

struct Program {
  /// A name without a slash is looked for on this process's PATH.
  std::string file;
  std::vector<std::string> arguments;
  /// The whole environment, as `NAME=VALUE`.
  std::vector<std::string> environment;
  /// What becomes its descriptors 0, 1, 2 and so on. -1 is /dev/null. It inherits no others.
  std::vector<int> descriptors;
};

/// Starts the program in a session of its own. The caller must wait for it.
[[nodiscard]] Result<pid_t> start_program(const Program& program);

}  // namespace berth
