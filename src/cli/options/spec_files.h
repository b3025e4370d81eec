#pragma once

#include <set>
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
/// Reads the files, and prints their warnings. `job_projects`, if given, gets the projects that came from Nomad jobs.
[[nodiscard]] Result<std::vector<Spec>> chosen_specs(const Arguments& arguments, Purpose purpose,
                                                     std::set<std::string>* job_projects = nullptr);

}  // namespace berth::cli
