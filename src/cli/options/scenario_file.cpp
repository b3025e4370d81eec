#include "cli/options/scenario_file.h"

#include "cli/options/common_options.h"
#include "cli/options/spec_files.h"
#include "cli/terminal/terminal.h"
#include "formats/spec/read_cluster.h"
#include "formats/spec/read_config.h"
#include "model/text.h"

namespace berth::cli {

std::vector<Parameter> scenario_parameters(std::vector<Parameter> further) {
  further.insert(
      further.begin(),
      {argument("SCENARIO", "Its file, an export, or a snapshot of Kubernetes or Nomad; - is standard input"),
       var_option(),
       var_file_option(),
       {"--seed", "N", "Default 0. The same seed gives the same output"},
       {"--config", "FILE", "A configuration file, on top of the scenario's"},
       {"--with", "FILE", "Deployments to create or update first; may be repeated", Parameter::Use::Repeated}});
  return further;
}

Result<ChosenScenario> chosen_scenario(const Arguments& arguments) {
  const std::string path = arguments.get("SCENARIO");
  auto inputs = chosen_inputs(arguments);
  if (!inputs) return propagate(inputs);
  std::vector<std::string> warnings;
  auto cluster = read_cluster(path, warnings, &*inputs);
  if (!cluster) return propagate(cluster);
  Scenario& scenario = cluster->scenario;
  SpecReader changes(Purpose::Plan, &*inputs);
  changes.set_cluster(std::move(cluster->context));
  if (const auto read = changes.add_files(arguments.all("--with")); !read) return propagate(read);
  changes.amend(scenario.deployments);
  std::ranges::copy(changes.warnings(), std::back_inserter(warnings));
  if (const auto taken = inputs->check_taken(warnings); !taken) return propagate(taken);

  for (const std::string& warning : warnings) warn(warning);
  if (!arguments.has("--config")) return ChosenScenario{std::move(scenario), std::move(changes.specs())};
  const auto settings = read_config_file(arguments.get("--config"));
  if (!settings) return propagate(settings);
  const auto config = with_file(scenario.config, {}, *settings);
  if (!config) return invalid("{}: {}", arguments.get("--config"), config.error().message);
  scenario.config = *config;
  return ChosenScenario{std::move(scenario), std::move(changes.specs())};
}

Result<QuestionOptions> chosen_question_options(const Arguments& arguments, std::optional<ProgressLine>& progress) {
  const auto show = [&progress](const std::string& doing, double share) {
    if (!progress) progress.emplace();
    progress->set(printable(doing), share);
  };
  return chosen_kernel().and_then([&](Kernel kernel) {
    return chosen_seed(arguments).map([&](std::uint64_t seed) { return QuestionOptions{seed, kernel, show}; });
  });
}

}  // namespace berth::cli
