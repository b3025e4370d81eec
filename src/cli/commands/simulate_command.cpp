#include "cli/commands/commands.h"
#include "cli/options/common_options.h"
#include "cli/options/spec_files.h"
#include "cli/reports/html_report.h"
#include "cli/reports/loss_report.h"
#include "cli/reports/replay_report.h"
#include "cli/reports/simulation_report.h"
#include "cli/terminal/output.h"
#include "cli/terminal/progress.h"
#include "cli/terminal/terminal.h"
#include "formats/spec/read_config.h"
#include "formats/spec/read_scenario.h"
#include "model/text.h"
#include "sim/rehearsal.h"

namespace berth::cli {
namespace {

Result<Scenario> chosen_scenario(const Arguments& arguments) {
  const std::string path = arguments.get("SCENARIO");
  auto inputs = chosen_inputs(arguments);
  if (!inputs) return propagate(inputs);
  std::vector<std::string> warnings;
  auto scenario = Source::read(path).and_then([&](Source source) {
    return read_scenario(std::move(source), std::filesystem::path(path).parent_path(), warnings, &*inputs);
  });
  if (!scenario) return scenario;
  if (const auto taken = inputs->check_taken(warnings); !taken) return propagate(taken);

  for (const std::string& warning : warnings) warn(warning);
  if (!arguments.has("--config")) return scenario;
  const auto settings = read_config_file(arguments.get("--config"));
  if (!settings) return propagate(settings);
  const auto config = with_file(scenario->config, {}, *settings);
  if (!config) return invalid("{}: {}", arguments.get("--config"), config.error().message);
  scenario->config = *config;
  return scenario;
}

void play(Simulation& simulation, Duration end) {
  constexpr int kSlices = 200;
  ProgressLine progress;
  for (int slice = 0; slice <= kSlices; ++slice) {
    const Duration time = end * slice / kSlices;
    progress.set(fmt::format("Simulating {} of {}", spell(std::chrono::floor<std::chrono::seconds>(time)), spell(end)),
                 1.0 * slice / kSlices);
    simulation.advance_to(time);
  }
  simulation.run_until(end);
}

Result<int> compare_strategies(const Arguments& arguments, const Scenario& scenario, std::uint64_t seed,
                               Kernel kernel) {
  std::vector<Preset> strategies;
  for (const std::string& name : split(arguments.get("--compare"), ',')) {
    const Result<Preset> preset = parse_preset(name);
    if (!preset) return invalid("--compare: {}", preset.error().message);
    if (std::ranges::count(strategies, *preset) == 0) strategies.push_back(*preset);
  }
  if (strategies.empty()) strategies.push_back(scenario.config.scheduling.strategy.preset);
  std::vector<Replay> replays;
  for (const Preset strategy : strategies) {
    ProgressLine progress;
    replays.push_back(replay(scenario, strategy, seed, kernel, [&](Duration time) {
      progress.set(fmt::format("Simulating {}", berth::name_of(strategy)),
                   std::min(1.0, seconds(time) / seconds(scenario.end())));
    }));
  }
  const Json view = replays_view(replays);
  if (const auto written = arguments.has("--html") ? write_report_page(arguments.get("--html"), view) : Result<>();
      !written)
    return propagate(written);
  std::ignore = print_result(arguments, view, [&](const Json& /*view*/) { show_replays(replays); });
  return std::ranges::any_of(replays, [](const Replay& each) { return each.waits.never_started > 0; }) ? kPending
                                                                                                       : kDone;
}

Result<int> simulate_command(const Arguments& arguments) {
  if (arguments.has("--html") && arguments.has("--lose-each"))
    return invalid("--html replays one run, and --lose-each makes many; write the loss as a `kill` event to see it");
  const auto kernel = chosen_kernel();
  if (!kernel) return propagate(kernel);
  const auto seed = chosen_seed(arguments);
  if (!seed) return propagate(seed);
  const auto scenario = chosen_scenario(arguments);
  if (!scenario) return propagate(scenario);

  if (arguments.has("--compare") && arguments.has("--lose-each"))
    return invalid("give --compare or --lose-each, not both");
  if (arguments.has("--compare") || (!scenario->run_times.empty() && !arguments.has("--lose-each")))
    return compare_strategies(arguments, *scenario, *seed, *kernel);
  if (!arguments.has("--lose-each")) {
    Simulation simulation(*scenario, *seed, *kernel);
    play(simulation, scenario->end());
    if (arguments.has("--html")) {
      Simulation again(*scenario, *seed, *kernel);
      const auto written = write_simulation_page(arguments.get("--html"), simulation, again, scenario->end());
      if (!written) return propagate(written);
    }

    return report_simulation(simulation, arguments.json());
  }
  const std::string label = arguments.get("--lose-each");
  std::optional<ProgressLine> progress(std::in_place);
  progress->set(fmt::format("Losing each {} in turn", label));
  const auto losses = lose_each(*scenario, label, *seed, *kernel);
  progress.reset();
  if (!losses) return invalid("--lose-each: {}", losses.error().message);
  std::ignore =
      print_result(arguments, losses_view(label, *losses), [&](const Json& /*view*/) { show_losses(label, *losses); });
  const auto recovers = [](const Loss& loss) {
    return std::ranges::all_of(loss.casualties, &Loss::Casualty::recovered);
  };
  return std::ranges::all_of(*losses, recovers) ? kDone : kPending;
}

}  // namespace

void add_simulate_command(Commands& commands) {
  commands.push_back({"simulate",
                      "Rehearse a scenario on the server's own code, with a made-up clock",
                      {argument("SCENARIO", "Its file; - is standard input"),
                       var_option(),
                       var_file_option(),
                       {"--seed", "N", "Default 0. The same seed gives the same output"},
                       {"--config", "FILE", "A configuration file, on top of the scenario's"},
                       {"--html", "FILE", "Also write a report, as one web page that replays the run"},
                       {"--compare", "STRATEGY,...", "Play it under each, and show waits and allocation side by side"},
                       {"--lose-each", "LABEL", "Lose the nodes of each value of this label in turn"}},
                      simulate_command,
                      false});
}

}  // namespace berth::cli
