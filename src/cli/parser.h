#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace berth::cli {

/// Parses the words after the program's name and runs the command. Returns the exit status.
[[nodiscard]] int run(const Commands& commands, std::vector<std::string> words);

}  // namespace berth::cli
