#include "sim/sizing/spare_nodes.h"

#include <ranges>

namespace berth {
namespace {

bool is_tied_to_its_node(const Spec& spec) {
  const auto names_nodes = [](const Condition& test) { return test.attribute == kEachNode && test.op == Operator::In; };
  return spec.pod.binds() || spec.rules.never_replaced ||
         (spec.kind == Kind::System && std::ranges::any_of(spec.rules.constraints, names_nodes));
}

/// The nodes that may go, the emptiest first, and from each zone in turn.
std::vector<std::string> removal_order(const Scenario& cluster, const SurvivalTest& test) {
  std::map<std::string, const Spec*> specs;
  for (const Spec& spec : test.specs()) specs[spec.key()] = &spec;
  std::map<std::string, Resources> reserved;
  std::set<std::string> needed;
  for (const PlacedPod& pod : cluster.pods) {
    if (!specs.contains(pod.deployment)) continue;
    const Spec& spec = *specs.at(pod.deployment);
    reserved[pod.node].add(spec.pod.resources);
    if (is_tied_to_its_node(spec)) needed.insert(pod.node);
  }
  std::vector<std::pair<double, const Machine*>> by_load;
  for (const NodeSpec& node : cluster.nodes) {
    const Machine& machine = node.machine;
    if (node.pods == 0 && !node.cordoned && node.status == NodeStatus::Ready && !needed.contains(machine.name))
      by_load.emplace_back(utilisation(reserved[machine.name], machine.capacity), &machine);
  }
  std::ranges::stable_sort(by_load, {}, [](const auto& entry) { return entry.first; });
  std::map<std::string, int> taken_from;
  std::multimap<int, std::string> by_turn;
  for (const auto& [load, machine] : by_load)
    by_turn.emplace(taken_from[machine->all_labels()[test.label()]]++, machine->name);
  const auto names = by_turn | std::views::values;
  return {names.begin(), names.end()};
}

}  // namespace

Result<std::vector<std::string>> spare_nodes(const Scenario& cluster, const SurvivalTest& test) {
  const auto nodes_without = [&](const std::set<std::string>& gone) {
    std::vector<NodeSpec> left = cluster.nodes;
    std::erase_if(left, [&](const NodeSpec& node) { return gone.contains(node.machine.name); });
    return left;
  };
  const auto rehearse_without = [&](const std::set<std::string>& gone) {
    test.options().on_progress(fmt::format("Rehearsing today's cluster with {} fewer nodes", gone.size()), -1);
    std::vector<PlacedPod> pods = cluster.pods;
    std::erase_if(pods, [&](const PlacedPod& pod) { return gone.contains(pod.node); });
    return test.rehearse(nodes_without(gone), std::move(pods)).shortfall;
  };

  // A node that is needed is passed over, and the step shrinks as that happens.
  constexpr int kMostGuesses = 200;
  const std::vector<std::string> order = removal_order(cluster, test);
  std::vector<std::string> spare;
  std::size_t step = std::max<std::size_t>(1, order.size() / 2);
  for (std::size_t next = 0, guesses = 0; next < order.size() && guesses < kMostGuesses; ++guesses) {
    const auto more = std::span(order).subspan(next, std::min(step, order.size() - next));
    std::set<std::string> gone(spare.begin(), spare.end());
    gone.insert(more.begin(), more.end());
    const bool can_go = !test.guess(nodes_without(gone));
    if (can_go) spare.insert(spare.end(), more.begin(), more.end());
    if (can_go || step == 1) next += more.size();
    if (!can_go) step = std::max<std::size_t>(1, step / 2);
  }
  for (std::size_t kept = 1;; kept *= 2) {
    const std::optional<Shortfall> shortfall = rehearse_without({spare.begin(), spare.end()});
    if (!shortfall) return spare;
    if (spare.empty()) return invalid("{}: {}", short_key(shortfall->deployment), shortfall->reason);
    spare.resize(spare.size() - std::min(spare.size(), std::max(kept, cluster.nodes.size() / 50)));
  }
}

}  // namespace berth
