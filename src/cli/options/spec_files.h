#pragma once

#include <vector>

#include "cli/command.h"
#include "formats/nomad/inputs.h"
#include "formats/spec/read_specs.h"

// The files of deployments that a command is given, and the variables of Nomad jobs among them.
namespace berth::cli {

[[nodiscard]] Parameter spec_files();
[[nodiscard]] Parameter var_option();
[[nodiscard]] Parameter var_file_option();

[[nodiscard]] Result<JobInputs> chosen_inputs(const Arguments& arguments);
/// Reads the files, and prints their warnings.
[[nodiscard]] Result<std::vector<Spec>> chosen_specs(const Arguments& arguments, Purpose purpose);

}  // namespace berth::cli
