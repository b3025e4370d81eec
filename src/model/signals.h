#pragma once

#include <csignal>
#include <cstring>
#include <optional>
#include <string_view>

namespace berth {

/// By a name such as `SIGINT`.
[[nodiscard]] inline std::optional<int> signal_named(std::string_view name) {
  for (int number = 1; name.starts_with("SIG") && number < NSIG; ++number) {
    if (const char* known = sigabbrev_np(number); known != nullptr && name.substr(3) == known) return number;
  }
  return std::nullopt;
}

}  // namespace berth
