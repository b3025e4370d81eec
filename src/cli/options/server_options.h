#pragma once

#include "cli/command.h"
#include "server/setup/options.h"

namespace berth::cli {

/// Reads and checks the options of `berth server`. It starts nothing.
[[nodiscard]] Result<ServerOptions> chosen_server_options(const Arguments& arguments);

}  // namespace berth::cli
