#pragma once

#include "agent/drivers/engine_options.h"
#include "cli/command.h"

namespace berth::cli {

/// The options for a container engine, which `server` and `agent` share.
[[nodiscard]] std::vector<Parameter> engine_parameters();

/// Chooses the engine from those options, else from Docker's variables, else from the sockets that exist. It may log a
/// warning.
[[nodiscard]] Result<EngineOptions> chosen_engine(const Arguments& arguments);

}  // namespace berth::cli
