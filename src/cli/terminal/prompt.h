#pragma once

#include <string>

namespace berth::cli {

/// Asks for a line without echoing it. If standard input is no terminal, reads all of that instead, less the line
/// ending that `echo` or an editor adds.
[[nodiscard]] std::string read_hidden(const std::string& prompt);

}  // namespace berth::cli
