#include "cli/options/spec_files.h"

#include <unistd.h>

#include "cli/terminal/terminal.h"

namespace berth::cli {

Parameter spec_files() {
  return argument("SPEC",
                  "Files of deployments: YAML, JSON, CSV, Nomad jobs, Compose files or manifests; - is standard input",
                  Parameter::Use::OneOrMore);
}

Parameter var_option() {
  return {"--var", "NAME=VALUE", "Sets a variable of a Nomad job or a Compose file", Parameter::Use::Repeated};
}

Parameter var_file_option() {
  return {"--var-file", "FILE", "Sets several, from HCL or JSON", Parameter::Use::Repeated};
}

Result<JobInputs> chosen_inputs(const Arguments& arguments) {
  JobInputs inputs;
  inputs.allow_files();
  inputs.add_environment(environ);
  for (const std::string& path : arguments.all("--var-file")) {
    if (const auto added = inputs.add_file(path); !added) return propagate(added);
  }
  for (const std::string& assignment : arguments.all("--var")) {
    if (const auto added = inputs.add(assignment); !added) return propagate(added);
  }
  return inputs;
}

Result<ChosenSpecs> chosen_specs(const Arguments& arguments, Purpose purpose, ClusterContext cluster) {
  auto inputs = chosen_inputs(arguments);
  if (!inputs) return propagate(inputs);
  SpecReader reader(purpose, &*inputs);
  reader.set_cluster(std::move(cluster));
  if (const auto read = reader.add_files(arguments.all("SPEC")); !read) return propagate(read);
  std::vector<std::string> warnings = reader.warnings();
  if (const auto taken = inputs->check_taken(warnings); !taken) return propagate(taken);
  for (const std::string& warning : warnings) warn(warning);
  return ChosenSpecs{std::move(reader.specs()), reader.job_projects(), reader.secrets()};
}

}  // namespace berth::cli
