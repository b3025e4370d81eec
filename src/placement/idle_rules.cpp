#include "placement/idle_rules.h"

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

}  // namespace berth
