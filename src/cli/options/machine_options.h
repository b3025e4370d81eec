#pragma once

#include <filesystem>
#include <set>

#include "agent/pod/host_volume.h"
#include "cli/command.h"
#include "model/node.h"

namespace berth::cli {

/// The options that describe a machine, which `server` and `agent` share.
[[nodiscard]] std::vector<Parameter> machine_parameters();

/// This machine as it is detected, with those options on top.
[[nodiscard]] Result<Machine> chosen_machine(const Arguments& arguments, const std::filesystem::path& data_dir);

/// The dimensions whose capacity was given by an option instead of detected. The network is never among them, as other
/// programs share the link.
[[nodiscard]] std::set<Dimension> chosen_budgets(const Arguments& arguments);

[[nodiscard]] Result<HostVolumes> chosen_host_volumes(const Arguments& arguments);

}  // namespace berth::cli
