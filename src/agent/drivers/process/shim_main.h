#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace berth {

/// An agent runs its own binary with this as the first argument, to start the shims that supervise pods' processes.
constexpr std::string_view kShimCommand = "pod-shim";

/// The entry point for kShimCommand. `main` must call it before anything else, with the remaining arguments, and exit
/// with its result.
[[nodiscard]] int run_shim(const std::vector<std::string>& arguments);

}  // namespace berth
