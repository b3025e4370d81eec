#include "sim/sizing/zones.h"

#include <set>

namespace berth {
namespace {

std::vector<std::string> values_of(const Scenario& cluster, const std::string& label) {
  std::set<std::string> values;
  for (const NodeSpec& node : cluster.nodes) {
    if (const Labels labels = node.machine.all_labels(); labels.contains(label)) values.insert(labels.at(label));
  }
  return {values.begin(), values.end()};
}

std::string most_grouped_by(const Scenario& cluster) {
  std::map<std::string, int> rules;
  for (const Spec& spec : cluster.deployments) {
    for (const NeighbourRule& rule : spec.rules.neighbours) rules[rule.attribute] += rule.is_required() ? 1 : 0;
    for (const Spread& spread : spec.rules.spreads) rules[spread.attribute] += spread.max_skew > 0 ? 1 : 0;
    for (const auto& [label, most] : spec.rules.max_per) ++rules[label];
  }
  std::erase_if(rules, [](const auto& entry) { return entry.first == kEachNode || entry.second == 0; });
  return rules.empty() ? ""
                       : std::ranges::max_element(rules, {}, [](const auto& entry) { return entry.second; })->first;
}

}  // namespace

Zones zones_of(const Scenario& cluster, const std::string& lost) {
  if (!lost.empty() && lost != kEachNode) return {lost, values_of(cluster, lost)};
  Zones zones{most_grouped_by(cluster)};
  zones.values = values_of(cluster, zones.label);
  return zones.values.empty() ? Zones() : zones;
}

AttachmentReach::AttachmentReach(const Scenario& cluster, std::string label)
    : not_in_fleet_(cluster.nodes), label_(std::move(label)) {}

std::vector<std::string> AttachmentReach::of(const Attachment& attachment) {
  for (const NodeSpec& node : std::exchange(not_in_fleet_, {})) fleet_.add(node);
  const LabelColumn& column = fleet_.labels().column(label_);
  std::set<ValueId> found;
  fleet_.labels().matching_any(attachment.any_of).for_each([&](NodeId node) { found.insert(column.of(node)); });
  found.erase(0);
  std::vector<std::string> values;
  values.reserve(found.size());
  for (const ValueId value : found) values.push_back(column.text(value));
  return values;
}

}  // namespace berth
