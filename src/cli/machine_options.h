#pragma once

#include <filesystem>

#include "cli/command.h"
#include "model/node.h"

namespace berth::cli {

/// The options that describe a machine, which `server` and `agent` share.
[[nodiscard]] std::vector<Parameter> machine_parameters();

/// This machine as it is detected, with those options on top.
[[nodiscard]] Result<Machine> chosen_machine(const Arguments& arguments, const std::filesystem::path& data_dir);

}  // namespace berth::cli
