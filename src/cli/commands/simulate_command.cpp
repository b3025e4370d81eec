#include "cli/commands/commands.h"
#include "cli/options/scenario_file.h"
#include "cli/reports/change_report.h"
#include "cli/reports/html_report.h"
#include "cli/reports/loss_report.h"
#include "cli/reports/replay_report.h"
#include "cli/reports/simulation_report.h"
#include "cli/reports/upgrade_report.h"
#include "cli/terminal/output.h"
#include "cli/terminal/progress.h"
#include "cli/terminal/terminal.h"
#include "model/text.h"
#include "sim/rehearsal.h"

namespace berth::cli {
namespace {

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

Result<int> play_and_report(const Arguments& arguments, const Scenario& scenario, const QuestionOptions& options) {
  Simulation simulation(scenario, options.seed, options.kernel);
  play(simulation, scenario.end());
  if (arguments.has("--html")) {
    Simulation again(scenario, options.seed, options.kernel);
    const auto written = write_simulation_page(arguments.get("--html"), simulation, again, scenario.end());
    if (!written) return propagate(written);
  }
  return report_simulation(simulation, arguments.json());
}

Result<> check_one_question(const Arguments& arguments) {
  if (arguments.has("--html") && arguments.has("--lose-each"))
    return invalid("--html replays one run, and --lose-each makes many; write the loss as a `kill` event to see it");
  if (arguments.has("--html") && arguments.has("--drain-each"))
    return invalid("--html cannot go with --drain-each; write the drain as a `drain` event to see it");
  if (arguments.has("--pairs") && !arguments.has("--lose-each")) return invalid("--pairs needs --lose-each");
  std::vector<std::string> asked;
  for (const char* question : {"--compare", "--lose-each", "--drain-each"}) {
    if (arguments.has(question)) asked.emplace_back(question);
  }
  return asked.size() > 1 ? invalid("give {} or {}, not both", asked[0], asked[1]) : Result<>();
}

Result<int> simulate_command(const Arguments& arguments) {
  std::optional<ProgressLine> progress;
  const auto options =
      check_one_question(arguments).and_then([&] { return chosen_question_options(arguments, progress); });
  if (!options) return propagate(options);
  auto chosen = chosen_scenario(arguments);
  if (!chosen) return propagate(chosen);
  Scenario& scenario = chosen->scenario;

  if (arguments.has("--with")) {
    const Result<ChangeTrial> trial = try_change(scenario, chosen->changes, *options);
    progress.reset();
    if (!trial) return invalid("--with: {}", trial.error().message);
    if (std::ranges::none_of(names("--lose-each", "--drain-each", "--compare", "--html"),
                             [&](std::string_view option) { return arguments.has(std::string(option)); }))
      return report_change(arguments, *trial);
    scenario = with_change(std::move(scenario), chosen->changes, trial->end);
  }
  if (arguments.has("--drain-each")) {
    const auto trials = drain_each(scenario, arguments.get("--drain-each"), *options);
    progress.reset();
    if (!trials) return invalid("--drain-each: {}", trials.error().message);
    return report_upgrade(arguments, arguments.get("--drain-each"), *trials);
  }
  if (!arguments.has("--lose-each")) {
    if (!arguments.has("--compare") && scenario.run_times.empty())
      return play_and_report(arguments, scenario, *options);
    return compare_strategies(arguments, scenario, options->seed, options->kernel);
  }
  const std::string label = arguments.get("--lose-each");
  const bool in_pairs = arguments.has("--pairs");
  const auto losses = lose_each(scenario, label, in_pairs, *options);
  progress.reset();
  if (!losses) return invalid("--lose-each: {}", losses.error().message);
  std::ignore = print_result(arguments, losses_view(label, *losses),
                             [&](const Json& /*view*/) { show_losses(label, *losses, in_pairs); });
  const auto recovers = [](const Loss& loss) {
    return std::ranges::all_of(loss.casualties, &Loss::Casualty::recovered);
  };
  return std::ranges::all_of(*losses, recovers) ? kDone : kPending;
}

}  // namespace

void add_simulate_command(Commands& commands) {
  commands.push_back(
      {"simulate", "Rehearse a scenario on the server's own code, with a made-up clock",
       scenario_parameters(
           {{"--html", "FILE", "Also write a report, as one web page that replays the run"},
            {"--compare", "STRATEGY,...", "Play it under each, and show waits and allocation side by side"},
            {"--lose-each", "LABEL", "Lose the nodes of each value of this label in turn"},
            flag("--pairs", "With --lose-each: lose each two values at once"),
            {"--drain-each", "LABEL", "Drain the nodes of each value in turn, as an upgrade does"}}),
       simulate_command, false});
}

}  // namespace berth::cli
