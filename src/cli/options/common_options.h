#pragma once

#include <string>

#include "cli/command.h"
#include "model/config.h"
#include "placement/kernel.h"

// What commands take from the environment, and from options that several share.
namespace berth::cli {

/// By BERTH_SIMD.
[[nodiscard]] Result<Kernel> chosen_kernel();
/// By `--seed`.
[[nodiscard]] Result<std::uint64_t> chosen_seed(const Arguments& arguments);
/// The defaults with `settings` on top. An error names `origin`.
[[nodiscard]] Result<Config> config_from(const Settings& settings, const std::string& origin);
/// Splits `K=V`.
[[nodiscard]] Result<std::pair<std::string, std::string>> parse_pair(std::string_view text);

}  // namespace berth::cli
