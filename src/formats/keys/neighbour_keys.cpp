#include "formats/keys/neighbour_keys.h"

#include "formats/keys/condition_keys.h"
#include "formats/keys/name_syntax.h"

namespace berth::keys {
namespace {

constexpr std::size_t kMostSelectedNames = 10'000;
constexpr std::size_t kMostPodLabels = 256;

struct PodLabels {
  static bool read(Reader& in, const Value& map, std::map<std::string, std::string>& labels) {
    if (!within_limit(in, map, map.size, kMostPodLabels)) return false;
    for (const Value& label : in.members(map)) {
      if (const auto name = check_name(label.key); !name) in.problem(label, "a label's name " + name.error().message);
      if (!label) in.problem(label, "needs a value");
      in.read_name(label, labels[std::string(label.key)]);
    }
    return map.is_map();
  }
  static Json write(const std::map<std::string, std::string>& labels) { return labels; }
  static Json schema(Definitions& definitions) {
    return {{"type", "object"}, {"additionalProperties", Text::schema(definitions)}, {"maxProperties", kMostPodLabels}};
  }
};

/// A map of labels to the values that they must have, or a list of tests.
struct LabelTests : RuleList<constraint_keys> {
  static bool read(Reader& in, const Value& value, std::vector<Condition>& tests) {
    if (!value.is_map()) {
      return ListOf::read(in, value, tests, [&](const Value& item, const Condition& test) {
        if (is_compiled(test.op))
          in.problem(item["operator"], "patterns and versions are for the labels of nodes only");
      });
    }
    std::map<std::string, std::string> wanted;
    if (!within_limit(in, value, value.size, limits::kRulesOfAKind) || !PodLabels::read(in, value, wanted))
      return false;
    for (const auto& [label, text] : wanted) tests.push_back({label, Operator::Equal, {text}});
    return true;
  }
  static Json schema(Definitions& definitions) {
    return {{"anyOf", Json::array({PodLabels::schema(definitions), ListOf::schema(definitions)})}};
  }
};

Result<std::string> parse_selected_project(std::string_view text) {
  return text == kEveryProject ? std::string(text) : parse_dns_name(text);
}

const KeyTable<PodSelector>& selector_keys() {
  static const KeyTable<PodSelector> kKeys(
      {.name = "selector"},
      {
          key<ListOf<DnsName, kMostSelectedNames>, &PodSelector::deployments>("deployments",
                                                                              "Their names. By default any."),
          key<LabelTests, &PodSelector::labels>("labels", "The pod_labels that they must have, or a list of tests."),
          key<ListOf<Word<parse_selected_project>, kMostSelectedNames>, &PodSelector::projects>(
              "projects", "Their projects, or *. By default the deployment's own."),
      });
  return kKeys;
}

/// A map, or only the names of deployments.
struct Selector : Nested<selector_keys> {
  static bool read(Reader& in, const Value& value, PodSelector& selector) {
    if (value.is_map()) return Nested::read(in, value, selector);
    if (value.is_list() && value.size == 0) in.problem(value, "names no deployment; {} is all those of the project");
    return ListOf<DnsName, kMostSelectedNames>::read(in, value, selector.deployments);
  }
  static Json write(const PodSelector& selector) {
    // An empty map would be left out.
    return selector == PodSelector() ? Json{{"labels", Json::array()}} : Nested::write(selector);
  }
  static Json schema(Definitions& definitions) {
    return {{"anyOf", Json::array({Nested::schema(definitions), ListOf<DnsName>::schema(definitions)})}};
  }
};

template <Relation Which>
Key<NeighbourRule> relation_key(std::string_view description) {
  return key<Selector, &NeighbourRule::pods>(name_of(Which), description)
      .read_by([](Reader& in, const Value& /*map*/, const Value& value, NeighbourRule& rule) {
        rule.relation = Which;
        Selector::read(in, value, rule.pods);
      })
      .written_by(
          [](const NeighbourRule& rule) { return rule.relation == Which ? Selector::write(rule.pods) : Json(); });
}

void check_neighbour_rule(Reader& in, const Value& map, NeighbourRule& rule) {
  if (std::ranges::count_if(kNames<Relation>, [&](std::string_view key) { return static_cast<bool>(map[key]); }) != 1)
    return in.problem(map, "needs exactly one of near, away_from and even_with");
  if (rule.relation == Relation::EvenWith) {
    if (map["weight"]) in.problem(map["weight"], "even_with is always required; for a preference, use spreads");
    return;
  }
  for (const std::string_view key : {"max_skew", "min_values", "ignore_constraints", "usable_nodes_only"}) {
    if (map[key]) in.problem(map[key], "is only for even_with");
  }
}

const KeyTable<NeighbourRule>& neighbour_rule_keys() {
  static const KeyTable<NeighbourRule> kKeys(
      {.name = "neighbour_rule",
       .check = check_neighbour_rule,
       .one_of_json = R"([{"required": ["near"]}, {"required": ["away_from"]}, {"required": ["even_with"]}])"},
      {
          relation_key<Relation::Near>("Pods of which one must be beside it."),
          relation_key<Relation::AwayFrom>("Pods of which none may be beside it, now or later."),
          relation_key<Relation::EvenWith>("Pods that are to be spread evenly."),
          key<LabelName, &NeighbourRule::attribute>("attribute",
                                                    "Nodes that have one value of this label are beside each other."),
          key<Whole<0, 100>, &NeighbourRule::weight>("weight", "Above 0, makes near or away_from a preference."),
          key<PodCount, &NeighbourRule::max_skew>("max_skew",
                                                  "The most pods that a value may have above the emptiest."),
          key<Whole<0, limits::kNodes>, &NeighbourRule::min_values>(
              "min_values", "With fewer values than this, the emptiest is taken to hold no pod."),
          key<Flag, &NeighbourRule::ignores_constraints>("ignore_constraints",
                                                         "Counts nodes that its constraints rule out."),
          key<Flag, &NeighbourRule::usable_nodes_only>("usable_nodes_only",
                                                       "Leaves out nodes that are dead, cordoned or tainted."),
      });
  return kKeys;
}

}  // namespace

KeyTable<Spec>::Rows neighbour_keys() {
  return {
      key<PodLabels, &Spec::rules, &Rules::pod_labels>("pod_labels", "What rules of neighbours know its pods by.")
          .examples(R"([{"tier": "db"}])"),
      key<RuleList<neighbour_rule_keys>, &Spec::rules, &Rules::neighbours>(
          "neighbours", "Places it near other pods, away from them, or evenly with them.")
          .examples(
              R"([[{"near": {"deployments": ["cache"]}, "attribute": "zone"}], [{"away_from": {"labels": [{"attribute": "tier", "value": "db"}]}, "weight": 50}]])"),
  };
}

}  // namespace berth::keys
