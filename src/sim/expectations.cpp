#include "sim/expectations.h"

#include <fmt/format.h>

#include <algorithm>

#include "control/requests/summary.h"

namespace berth {
namespace {

std::string spread_of(const Simulation& simulation, const Expectation& expectation) {
  std::map<std::string, int> by_value;
  for (const auto& [name, node] : simulation.stored().nodes) {
    for (const auto& [id, process] : simulation.find_host(name)->agent.processes()) {
      if (process.healthy && process.order.deployment == expectation.subject)
        ++by_value[node.machine().all_labels()[expectation.label]];
    }
  }
  std::vector<int> counts;
  counts.reserve(by_value.size());
  for (const auto& [value, count] : by_value) counts.push_back(count);
  std::ranges::sort(counts, std::greater());
  return fmt::format("{}", fmt::join(counts, ", "));
}

std::string measure(Simulation& simulation, const Expectation& expectation) {
  const Snapshot& stored = simulation.stored();
  const std::string& subject = expectation.subject;
  const auto node = stored.nodes.find(subject);
  const auto deployment = stored.deployments.find(subject);
  const auto count = [](const auto& range, auto test) { return std::to_string(std::ranges::count_if(range, test)); };
  switch (expectation.measure) {
    case Measure::Running: return std::to_string(simulation.running()[subject]);
    case Measure::LeastRunning: return std::to_string(simulation.world().uptimes[subject].least);
    case Measure::MostRunning: return std::to_string(simulation.world().uptimes[subject].most);
    case Measure::Pending: {
      const DeploymentEntry* entry =
          simulation.cluster() == nullptr ? nullptr : simulation.cluster()->find_deployment(subject);
      if (entry != nullptr) return std::to_string(progress_of(*simulation.cluster(), *entry).pending);
      return count(stored.pods, [&](const auto& pod) {
        return pod.second.deployment == subject && pod.second.pending() && pod.second.replaces == 0;
      });
    }
    case Measure::Version:
      return deployment == stored.deployments.end() ? "removed" : std::to_string(deployment->second.version);
    case Measure::Replicas:
      return deployment == stored.deployments.end() ? "removed" : std::to_string(deployment->second.spec.replicas);
    case Measure::Spread: return spread_of(simulation, expectation);
    case Measure::Status: return node == stored.nodes.end() ? "removed" : std::string(name_of(node->second.status));
    case Measure::Scheduling:
      return node == stored.nodes.end() ? "removed" : std::string(name_of(node->second.scheduling));
    case Measure::PodsOn:
      return count(simulation.find_host(subject)->agent.processes(),
                   [](const auto& process) { return process.second.started.has_value(); });
    case Measure::Succeeded:
      return count(stored.pods, [&](const auto& pod) {
        return pod.second.deployment == subject && pod.second.state == PodState::Succeeded && pod.second.conclusive;
      });
    case Measure::Events:
      return count(simulation.events(), [&](const Event& event) { return name_of(event.type) == subject; });
    default: return std::to_string(simulation.moves());
  }
}

}  // namespace

Verdict check_expectation(Simulation& simulation, const Expectation& expectation) {
  std::string what(name_of(expectation.measure));
  if (!expectation.subject.empty())
    what += fmt::format(
        " {}", expectation.subject.starts_with("default/") ? short_key(expectation.subject) : expectation.subject);
  if (!expectation.label.empty()) what += " over " + expectation.label;
  const std::string found = measure(simulation, expectation);
  if (found == expectation.value) return {true, fmt::format("{}: {}", what, found)};
  return {false, fmt::format("{}: expected {}, found {}", what, expectation.value, found)};
}

}  // namespace berth
