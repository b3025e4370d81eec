#pragma once

#include <set>
#include <vector>

#include "cli/command.h"
#include "formats/foreign/inputs.h"
#include "formats/spec/read_specs.h"

// The files of deployments that a command is given, and the variables of Nomad jobs and Compose files among them.
namespace berth::cli {

[[nodiscard]] Parameter spec_files();
[[nodiscard]] Parameter var_option();
[[nodiscard]] Parameter var_file_option();

[[nodiscard]] Result<JobInputs> chosen_inputs(const Arguments& arguments);

struct ChosenSpecs {
  std::vector<Spec> specs;
  /// As in SpecReader.
  std::set<std::string> job_projects{};
  SecretValues secrets{};
};

/// Reads the files, and prints their warnings.
[[nodiscard]] Result<ChosenSpecs> chosen_specs(const Arguments& arguments, Purpose purpose,
                                               ClusterContext cluster = {});

}  // namespace berth::cli
