#include "formats/spec/write.h"

#include "formats/keys/deployment_keys.h"
#include "formats/keys/node_keys.h"
#include "formats/keys/resource_keys.h"
#include "model/text.h"

namespace berth {
namespace {

Json write_standing(const Standing& standing) {
  Json terms = Json::object();
  for (std::size_t i = 0; i < kWeightNames.size(); ++i) terms[std::string(kWeightNames[i])] = tidy(standing.terms[i]);
  Json spreads = Json::object();
  for (const auto& [attribute, term] : standing.spreads) spreads[attribute] = tidy(term);
  return {{"node", standing.node},
          {"crashed_here", standing.crashed_here},
          {"preferred", standing.preferred},
          {"group_pods", standing.group_pods},
          {"zero_shares", standing.zero_shares},
          {"rule_score", tidy(standing.rule_score)},
          {"affinity", standing.affinity},
          {"spreads", std::move(spreads)},
          {"marks", standing.marks},
          {"score", tidy(standing.score)},
          {"terms", std::move(terms)},
          {"pods", standing.pods}};
}

/// A decision that was stored without sentences gets what its ranking alone can tell.
std::vector<std::string> sentences_of(const Explanation& explanation) {
  const std::vector<Standing>& ranked = explanation.ranked;
  if (!explanation.why.empty() || ranked.empty()) return explanation.why;
  if (ranked.size() == 1) return {fmt::format("No other node was compared with {}.", ranked[0].node)};
  return {fmt::format("{} came before {}, since the ranking favours {}.", ranked[0].node, ranked[1].node,
                      kRuleLines.at(explanation.line))};
}

}  // namespace

Json write_spec(const Spec& spec) {
  Spec defaults;
  keys::set_defaults_of(spec.kind, defaults);
  return keys::deployment_keys().write(spec, defaults);
}

Json write_resources(const Resources& resources) { return keys::ResourceMap::write(resources); }

Json write_node(const NodeSpec& node) { return keys::node_keys().write(node); }

Json write_config(const Config& config) {
  Json out;
  for (const auto& [key, text] : settings_of(config)) {
    Json* place = &out;
    for (const std::string& step : split(key, '.')) place = &(*place)[step];
    const Json typed = parse_or_discard(text);
    *place = typed.is_discarded() ? Json(text) : typed;
  }
  return out;
}

Json write_explanation(const Explanation& explanation) {
  Json ranked = Json::array();
  for (const Standing& standing : explanation.ranked) ranked.push_back(write_standing(standing));
  return {{"line", explanation.line},
          {"decided_by", kRuleLines.at(explanation.line)},
          {"why", sentences_of(explanation)},
          {"ranked", std::move(ranked)}};
}

}  // namespace berth
