#include "placement/idle_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/references.h"
#include "model/text.h"
#include "placement/shortage.h"

namespace berth {
namespace {

void check_targets(const Fleet& fleet, const Spec& spec, const Spread& spread, std::vector<std::string>& warnings) {
  const LabelColumn& column = fleet.labels().column(spread.attribute);
  if (column.size() <= 1) return;
  for (const auto& [text, percent] : spread.targets) {
    // A column remembers the values of nodes that have gone.
    const ValueId value = column.find(text);
    const std::span<const ValueId> values = column.by_node();
    if (percent == 0 || (value != 0 && std::ranges::find(values, value) != values.end())) continue;
    warnings.push_back(fmt::format("{}: no node has {} = {}, so its spread's target of {}% cannot be met",
                                   short_key(spec.key()), printable(spread.attribute), quote(text), percent));
  }
}

}  // namespace

std::vector<std::string> idle_rules(const Fleet& fleet, const Spec& spec) {
  std::vector<std::string> warnings;
  const auto check_label = [&](const std::string& label, std::string_view rule) {
    if (fleet.labels().column(label).size() > 1) return;
    warnings.push_back(
        fmt::format("{}: no node has the label {}, so its {} does nothing", short_key(spec.key()), quote(label), rule));
  };
  for (const Spread& spread : spec.rules.spreads) {
    if (spread.max_skew == 0) check_label(spread.attribute, "spread");
    check_targets(fleet, spec, spread, warnings);
  }
  for (const Affinity& affinity : spec.rules.affinities) check_label(affinity.condition.attribute, "affinity");
  for (const NeighbourRule& rule : spec.rules.neighbours) {
    if (rule.relation == Relation::AwayFrom || !rule.is_required()) check_label(rule.attribute, name_of(rule.relation));
  }
  const std::string& preferred = spec.rules.node_preference;
  if (!preferred.empty() && !spec.rules.preference_required && fleet.find(preferred) == kNoNode) {
    warnings.push_back(fmt::format("{}: there is no node {}, so its node_preference does nothing",
                                   short_key(spec.key()), quote(preferred)));
  }
  return warnings;
}

std::vector<std::string> placement_warnings(Fleet& fleet, const Spec& spec) {
  std::vector<std::string> warnings = idle_rules(fleet, spec);
  if (spec.kind != Kind::System || Filter(fleet, spec.rules, spec.pod).allowed().count() > 0) return warnings;
  const Shortage shortage = find_shortage(Ranking(fleet, {spec.rules, spec.pod, spec.kind}));
  warnings.push_back(fmt::format("{}: no node matches this system deployment, so it runs nowhere: {}",
                                 short_key(spec.key()), shortage.summary_or_message()));
  return warnings;
}

std::vector<std::string> idle_references(const Fleet& fleet, const Spec& spec) {
  if (!spec.pod.expand) return {};
  std::set<std::string> missing;
  const auto look = [&](const std::string& text) {
    std::ignore = fill_references(text, [&](const std::string& name) {
      const std::string label = node_fact(name);
      if (!label.empty() && label != kNodeAddress && fleet.labels().column(label).size() <= 1)
        missing.insert(quote(label));
      return std::nullopt;
    });
  };
  std::ranges::for_each(spec.pod.command, look);
  std::ranges::for_each(spec.pod.args, look);
  for (const auto& [name, value] : spec.pod.env) look(value);
  if (missing.empty()) return {};
  return {fmt::format("{}: no node has the label {}, so its pods get the reference as it is written",
                      short_key(spec.key()), fmt::join(missing, " or "))};
}

}  // namespace berth
