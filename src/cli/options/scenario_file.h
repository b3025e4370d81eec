#pragma once

#include "cli/command.h"
#include "cli/terminal/progress.h"
#include "sim/question.h"

// The scenario that a command is given, with the options that bear on it.
namespace berth::cli {

/// SCENARIO, and the options that the functions below read.
[[nodiscard]] std::vector<Parameter> scenario_parameters(std::vector<Parameter> further);

struct ChosenScenario {
  Scenario scenario;
  /// The deployments of `--with`.
  std::vector<Spec> changes;
};
/// Reads the files, and prints their warnings.
[[nodiscard]] Result<ChosenScenario> chosen_scenario(const Arguments& arguments);
/// The progress line must outlive the result.
[[nodiscard]] Result<QuestionOptions> chosen_question_options(const Arguments& arguments,
                                                              std::optional<ProgressLine>& progress);

}  // namespace berth::cli
