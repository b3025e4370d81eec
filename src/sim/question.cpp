#include "sim/question.h"

#include "model/text.h"

namespace berth {
namespace {

constexpr Duration kLongestToStillness = 24h;

/// Whether the pod will change by itself. One whose room is held waits for others that do.
bool is_in_flux(const Pod& pod) {
  return pod.state == PodState::Stopping || (pod.active() && (!pod.healthy() || (pod.arriving && !pod.canary)));
}

}  // namespace

Duration time_of_question(const Scenario& scenario) {
  return scenario.actions.empty() && !scenario.until ? scenario.start_time + 1s : scenario.end();
}

std::unique_ptr<Simulation> played_to_the_question(const Scenario& scenario, const QuestionOptions& options) {
  auto simulation = std::make_unique<Simulation>(scenario, options.seed, options.kernel);
  simulation->run_until(time_of_question(scenario));
  return simulation;
}

void run_until_still(Simulation& simulation) {
  const Duration start = simulation.world().now().time_since_epoch();
  // The steps grow, so that a long rollout takes few looks at every pod.
  for (Duration waited = 1s; waited <= kLongestToStillness; waited += std::max<Duration>(1s, waited / 8)) {
    simulation.run_until(start + waited);
    if (std::ranges::none_of(simulation.stored().pods, [](const auto& entry) { return is_in_flux(entry.second); }))
      return;
  }
}

Result<NodeGroups> nodes_by_value(const Snapshot& cluster, const std::string& label) {
  NodeGroups groups;
  for (const auto& [name, node] : cluster.nodes) {
    const Labels labels = node.machine().all_labels();
    if (labels.contains(label)) groups[labels.at(label)].push_back(name);
  }
  if (groups.empty()) return invalid("no node has the label {}", quote(label));
  return groups;
}

}  // namespace berth
