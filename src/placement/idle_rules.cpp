#include "placement/idle_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/references.h"
#include "model/text.h"

namespace berth {

std::vector<std::string> idle_rules(const Fleet& fleet, const Spec& spec) {
  std::vector<std::string> warnings;
  const auto check_label = [&](const std::string& label, std::string_view rule) {
    if (fleet.labels().column(label).size() > 1) return;
    warnings.push_back(
        fmt::format("{}: no node has the label {}, so its {} does nothing", short_key(spec.key()), quote(label), rule));
  };
  for (const Spread& spread : spec.rules.spreads) {
    if (spread.max_skew == 0) check_label(spread.attribute, "spread");
  }
  for (const Affinity& affinity : spec.rules.affinities) check_label(affinity.condition.attribute, "affinity");
  const std::string& preferred = spec.rules.node_preference;
  if (!preferred.empty() && !spec.rules.preference_required && fleet.find(preferred) == kNoNode) {
    warnings.push_back(fmt::format("{}: there is no node {}, so its node_preference does nothing",
                                   short_key(spec.key()), quote(preferred)));
  }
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
