#include "cli/reports/upgrade_report.h"

#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr std::size_t kMostBlockersShown = 10;

Json drain_trial_view(const DrainTrial& trial) {
  Json view{{"value", trial.value},           {"nodes", trial.nodes},     {"moves", trial.moves},
            {"seconds", seconds(trial.took)}, {"blocked", Json::array()}, {"interrupted", trial.interrupted}};
  for (const PlannedMove& pod : trial.blockers) {
    view["blocked"].push_back({{"project", project_in(pod.deployment)},
                               {"deployment", name_in(pod.deployment)},
                               {"node", pod.from},
                               {"reason", pod.reason}});
  }
  return view;
}

void show_drain_trial(const std::string& label, const DrainTrial& trial) {
  const std::string title = fmt::format("Draining {} {} ({})", label, trial.value, counted(trial.nodes, "node"));
  if (trial.blockers.empty()) {
    say("{}: done in {}, with {}.", title, spell(trial.took), counted(trial.moves, "move"));
  } else {
    say("{}: blocked by {}.", title, counted(std::ssize(trial.blockers), "pod"));
    Grid grid({"DEPLOYMENT", "NODE", "WHY"}, "  ");
    for (const PlannedMove& pod : std::span(trial.blockers).first(std::min(trial.blockers.size(), kMostBlockersShown)))
      grid.add({std::string(short_key(pod.deployment)), pod.from, pod.reason});
    grid.print();
  }
  for (const std::string& key : trial.interrupted)
    say("  {} has no healthy pod for some of that time.", short_key(key));
}

}  // namespace

int report_upgrade(const Arguments& arguments, const std::string& label, const std::vector<DrainTrial>& trials) {
  const auto blocked = std::ranges::count_if(trials, [](const DrainTrial& trial) { return !trial.blockers.empty(); });
  Json view{{"label", label}, {"completes", blocked == 0}, {"drains", Json::array()}};
  std::ranges::transform(trials, std::back_inserter(view["drains"]), drain_trial_view);
  std::ignore = print_result(arguments, view, [&](const Json& /*view*/) {
    for (const DrainTrial& trial : trials) show_drain_trial(label, trial);
    say("");
    if (blocked == 0) return say("Nothing would block an upgrade, one {} at a time.", label);
    say("An upgrade would be blocked at {} of {}.", blocked, trials.size());
  });
  return blocked == 0 ? kDone : kPending;
}

}  // namespace berth::cli
