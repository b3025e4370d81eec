#pragma once

#include <string>

#include "cli/command.h"
#include "model/config.h"
#include "placement/kernel.h"

// Settings that several commands read in the same way.
namespace berth::cli {

/// The placement kernel that BERTH_SIMD asks for.
[[nodiscard]] Result<Kernel> chosen_kernel();
/// The value of `--seed`, or 0.
[[nodiscard]] Result<std::uint64_t> chosen_seed(const Arguments& arguments);
/// The defaults with `settings` on top. An error names `origin`.
[[nodiscard]] Result<Config> config_from(const Settings& settings, const std::string& origin, const Config& base = {});
/// Splits `K=V`.
[[nodiscard]] Result<std::pair<std::string, std::string>> parse_pair(std::string_view text);

}  // namespace berth::cli
