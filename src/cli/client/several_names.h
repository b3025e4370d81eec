#pragma once

#include "cli/command.h"

// For a command that is given several names: each fails unless all of them exist, so that a slip changes nothing.
namespace berth::cli {

[[nodiscard]] Result<> find_all_deployments(const Arguments& arguments);
[[nodiscard]] Result<> find_all_nodes(const Arguments& arguments);
[[nodiscard]] Result<> find_all_pods(const Arguments& arguments);

/// The command, which calls `prepare` before it runs for several names.
[[nodiscard]] inline Command prepared_by(Result<> (*prepare)(const Arguments&), Command command) {
  command.prepare = prepare;
  return command;
}

}  // namespace berth::cli
