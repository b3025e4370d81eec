#include "sim/upgrade.h"

#include "control/requests/dry_run.h"
#include "control/requests/node_requests.h"

namespace berth {
namespace {

/// Asks each node that is still draining for its plan again, which says why each pod is there.
std::vector<PlannedMove> blockers_on(Cluster& cluster, const std::vector<std::string>& nodes) {
  std::vector<PlannedMove> blockers;
  for (const std::string& name : nodes) {
    const NodeEntry& node = cluster.node(name);
    if (node.record.scheduling != Scheduling::Draining) continue;
    const DryRun trial(cluster);
    std::vector<PlannedMove> plan = drain(cluster, node, {});
    // System pods are stopped last, so they block nothing unless they are all that is left.
    if (std::ranges::any_of(plan, &PlannedMove::blocked))
      std::erase_if(plan, [](const PlannedMove& move) { return !move.blocked; });
    std::ranges::move(plan, std::back_inserter(blockers));
  }
  return blockers;
}

DrainTrial drain_group(Simulation& simulation, const std::string& value, const std::vector<std::string>& nodes) {
  Cluster& cluster = simulation.final_cluster();
  World& world = simulation.world();
  std::vector<std::string> were_open;
  std::ranges::copy_if(nodes, std::back_inserter(were_open), [&](const std::string& name) {
    return cluster.node(name).record.scheduling == Scheduling::Open;
  });
  std::vector<std::string> running;
  for (auto& [key, uptime] : world.uptimes) {
    const DeploymentEntry* entry = cluster.find_deployment(key);
    if (entry == nullptr || entry->record.spec.kind != Kind::Service || uptime.running == 0) continue;
    uptime = {uptime.running, true, uptime.running, uptime.running};
    running.push_back(key);
  }
  const Time start = world.now();
  const std::size_t first_event = simulation.events().size();

  simulation.perform({.verb = Verb::Cordon, .nodes = nodes});
  simulation.perform({.verb = Verb::Drain, .nodes = nodes});
  run_until_still(simulation);

  const auto events = std::span(simulation.events()).subspan(first_event);
  DrainTrial trial{value, static_cast<int>(nodes.size()),
                   static_cast<int>(std::ranges::count(events, EventType::PodMoved, &Event::type)),
                   events.empty() ? Duration{} : events.back().at - start,
                   blockers_on(simulation.final_cluster(), nodes)};
  std::ranges::copy_if(running, std::back_inserter(trial.interrupted),
                       [&](const std::string& key) { return world.uptimes[key].least == 0; });
  if (!were_open.empty()) simulation.perform({.verb = Verb::Uncordon, .nodes = were_open});
  run_until_still(simulation);
  return trial;
}

}  // namespace

Result<std::vector<DrainTrial>> drain_each(const Scenario& scenario, const std::string& label,
                                           const QuestionOptions& options) {
  const auto simulation = played_to_the_question(scenario, options);
  return nodes_by_value(simulation->stored(), label).map([&](const NodeGroups& groups) {
    std::vector<DrainTrial> trials;
    for (const auto& [value, nodes] : groups) {
      options.on_progress(fmt::format("Draining {} {}", label, value),
                          static_cast<double>(trials.size()) / static_cast<double>(groups.size()));
      trials.push_back(drain_group(*simulation, value, nodes));
    }
    return trials;
  });
}

}  // namespace berth
