#include "formats/keys/rule_keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/keys/syntax.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth::keys {
namespace {

template <auto Keys>
using RuleList = ListOf<Nested<Keys>, limits::kRulesOfAKind>;
using PodCount = Whole<1, limits::kReplicas>;

Result<std::string> parse_attribute(std::string_view text) { return label_of(trim(text)).and_then(check_name); }

struct LabelName : Parsed<parse_attribute> {
  static Json schema(Definitions& definitions) {
    Json name = Name::schema(definitions);
    name["examples"] = names("node", "datacenter", "rack", "${meta.rack}");
    return definitions.add("attribute", std::move(name));
  }
};

template <auto... Member>
auto attribute_key() {
  return key<LabelName, Member...>("attribute", "A node's label.").required();
}

Result<Operator> parse_operator(std::string_view text) {
  if (const auto op = operator_named(lower(text))) return *op;
  return invalid("unknown operator {}; the operators are {}", quote(text), fmt::join(kNames<Operator>, ", "));
}

struct OperatorName : Parsed<parse_operator> {
  static Json write(Operator op) { return name_of(op); }
  static Json schema(Definitions& definitions) {
    Json choices = Choice<Operator>::schema(definitions);
    for (const char* other_spelling : {"==", "is", "not", "set_contains_all"})
      choices["enum"].push_back(other_spelling);
    return definitions.add("operator", std::move(choices));
  }
};

struct Operand : ListOf<Text> {
  static Json schema(Definitions& definitions) { return definitions.add("operand", ListOf::schema(definitions)); }
};

std::string too_costly(std::string_view subject) {
  return fmt::format(
      "{} more than the limit of 20,000 for a deployment's patterns and version ranges; repeat less, "
      "write [a-z] for a class such as \\pL, or list the values with the operator in",
      subject);
}

/// Reads one value or a list, as the operator requires, and tries the test that they make.
void read_operand(Reader& in, const Value& value, Condition& condition) {
  if (!takes_value(condition.op)) return;
  const std::size_t before = in.problems();
  if (takes_list(condition.op) && value.is_scalar()) {
    condition.values = split(value.text, ',');
  } else if (!takes_list(condition.op) && value.is_list()) {
    in.problem(value, "a list needs the operator in, not_in, set_contains or set_contains_any");
  } else {
    Operand::read(in, value, condition.values);
  }
  if (in.problems() > before || condition.attribute.empty()) return;
  if (condition.values.empty()) in.problem(value, "needs at least one value");
  const auto cost = in.cost_of(condition);
  if (!cost) return in.problem(value, cost.error().message);
  if (*cost <= limits::kPatternCostOfASpec) return;
  in.problem(value, too_costly(quote(value.text) + " costs"));
  condition.values.clear();  // So that the sum is not reported too.
}

void check_operand_is_wanted(Reader& in, const Value& rule, Operator op) {
  if (takes_value(op)) {
    in.required(rule, "value");
  } else if (const Value& value = rule["value"]; !value.text.empty() || value.size > 0) {
    in.problem(value, fmt::format("{} takes no value", name_of(op)));
  }
}

Json write_operand(const Condition& condition) {
  if (!takes_value(condition.op)) return {};
  if (takes_list(condition.op)) return Operand::write(condition.values);
  return condition.values.empty() ? Json() : Json(condition.values.front());
}

/// The rows of a Condition, for a constraint, which is one, or for an affinity, which has one at `Member`.
template <class Owner, auto... Member>
typename KeyTable<Owner>::Rows condition_rows() {
  return {
      attribute_key<Member..., &Condition::attribute>(),
      key<OperatorName, Member..., &Condition::op>("operator",
                                                   "How the label is tested. Quote one that starts with ! or >."),
      key<Operand, Member..., &Condition::values>(
          "value", "A list is for in, not_in, set_contains and set_contains_any. is_set and is_not_set take no value.")
          .read_by([](Reader& in, const Value& /*rule*/, const Value& value, Owner& owner) {
            read_operand(in, value, (owner.*....*Member));
          })
          .then([](Reader& in, const Value& rule, Owner& owner) {
            check_operand_is_wanted(in, rule, (owner.*....*Member).op);
          })
          .written_by([](const Owner& owner) { return write_operand((owner.*....*Member)); }),
  };
}

const KeyTable<Condition>& constraint_keys() {
  static const KeyTable<Condition> kKeys({.name = "constraint"}, condition_rows<Condition>());
  return kKeys;
}

struct AffinityWeight : Whole<-100, 100> {
  static bool read(Reader& in, const Value& value, int& weight) {
    if (!Whole::read(in, value, weight)) return false;
    if (weight == 0) in.problem(value, "cannot be 0; use 1 to 100 to draw pods and -1 to -100 to repel them");
    return true;
  }
  static Json schema(Definitions& definitions) {
    Json weight = Whole::schema(definitions);
    weight["not"]["const"] = 0;
    return weight;
  }
};

const KeyTable<Affinity>& affinity_keys() {
  static const KeyTable<Affinity> kKeys(
      {.name = "affinity"},
      joined<Affinity>({
          condition_rows<Affinity, &Affinity::condition>(),
          {key<AffinityWeight, &Affinity::weight>("weight", "Above 0 draws pods, and below 0 repels them.")},
      }));
  return kKeys;
}

/// Percents, by value of a label.
struct Targets {
  static bool read(Reader& in, const Value& map, std::map<std::string, int>& targets) {
    std::int64_t sum = 0;
    for (const Value& target : in.members(map)) {
      int& percent = targets[std::string(target.key)];
      if (!target) in.problem(target, "needs a percent");
      in.parse(target, percent, [](std::string_view text) { return parse_percent(text, 0, 100); });
      sum += percent;
    }
    if (sum > 100) in.problem(map, fmt::format("the targets sum to {}%, which is above 100", sum));
    return map.is_map();
  }
  static Json write(const std::map<std::string, int>& targets) { return targets; }
  static Json schema(Definitions& /*definitions*/) {
    return json_literal(R"({"type": "object", "additionalProperties": {
      "type": ["integer", "string"], "minimum": 0, "maximum": 100, "pattern": "^(100|[0-9]{1,2})%?$"
    }})");
  }
};

void check_skew(Reader& in, const Value& rule, Spread& spread) {
  if (spread.max_skew > 0 && !spread.targets.empty())
    in.problem(rule["max_skew"], "is for even spreads; take out either it or the targets");
}

const KeyTable<Spread>& spread_keys() {
  static const KeyTable<Spread> kKeys(
      {.name = "spread", .check = check_skew},
      {
          attribute_key<&Spread::attribute>(),
          key<Whole<1, 100>, &Spread::weight>("weight", "Against other spreads and affinities."),
          key<Targets, &Spread::targets>("targets", "Whole percents by value. Other values divide what is left of 100.")
              .examples(R"([{"east": 70, "west": 30}])")
              .read_after("max_skew"),
          key<PodCount, &Spread::max_skew>("max_skew",
                                           "The most pods that a value may have above the emptiest. Not with targets."),
      });
  return kKeys;
}

struct SpreadList : RuleList<spread_keys> {
  static bool read(Reader& in, const Value& list, std::vector<Spread>& spreads) {
    return ListOf::read(in, list, spreads, [&](const Value& rule, const Spread& spread) {
      if (!spread.attribute.empty() && std::ranges::count(spreads, spread.attribute, &Spread::attribute) > 0)
        in.problem(rule, fmt::format("a second spread over {}; each label takes one", quote(spread.attribute)));
    });
  }
};

/// The most pods on each value of a label, by label.
struct Caps {
  static bool read(Reader& in, const Value& map, std::map<std::string, int>& caps) {
    if (!within_limit(in, map, map.size, limits::kRulesOfAKind)) return false;
    for (const Value& cap : in.members(map)) {
      const auto label = parse_attribute(cap.key);
      if (!label) {
        in.problem(cap, label.error().message);
      } else if (caps.contains(*label)) {
        in.problem(cap, fmt::format("a second cap on {}; each label takes one", quote(*label)));
      } else if (!cap) {
        in.problem(cap, "needs a number");
      } else {
        PodCount::read(in, cap, caps[*label]);
      }
    }
    return map.is_map();
  }
  static Json write(const std::map<std::string, int>& caps) { return caps; }
  static Json schema(Definitions& definitions) {
    return {{"type", "object"},
            {"additionalProperties", PodCount::schema(definitions)},
            {"maxProperties", limits::kRulesOfAKind}};
  }
};

/// For a flag that says whether the node preference is required.
struct Strength {
  static constexpr auto kWords = names("preferred", "required");

  static bool read(Reader& in, const Value& value, bool& required) {
    return in.parse(value, required, [](std::string_view text) {
      return Reader::choice(text, kWords).map([](std::size_t index) { return index == 1; });
    });
  }
  static Json write(bool required) { return kWords[required ? 1 : 0]; }
  static Json schema(Definitions& /*definitions*/) { return {{"enum", kWords}}; }
};

void check_strength(Reader& in, const Value& deployment, Spec& spec) {
  if (spec.rules.preference_required && !deployment["node_preference"])
    in.problem(deployment["node_preference_strength"], "needs a node_preference");
}

struct PresetName : Parsed<parse_preset> {
  static Json write(Preset preset) { return name_of(preset); }
  static Json schema(Definitions& definitions) {
    return definitions.add("preset", Choice<Preset>::schema(definitions));
  }
};

template <class Syntax, auto Member>
Key<Spec> rule_key(std::string_view name, std::string_view description) {
  return key<Syntax, &Spec::rules, Member>(name, description);
}

}  // namespace

void check_cost_of_rules(Reader& in, const Value& deployment, Spec& spec) {
  const Rules& rules = spec.rules;
  std::size_t total = 0;
  if (!rules.datacenters.empty()) {
    const auto cost = in.cost_of(in_datacenters(rules.datacenters));
    if (!cost) return in.problem(deployment["datacenters"], cost.error().message);
    if (*cost > limits::kPatternCostOfASpec)
      return in.problem(deployment["datacenters"], too_costly("with a * this list is a pattern, which costs"));
    total = *cost;
  }
  for (const Condition& constraint : rules.constraints) total += in.cost_of(constraint).value_or(0);
  for (const Affinity& affinity : rules.affinities) total += in.cost_of(affinity.condition).value_or(0);
  if (total > limits::kPatternCostOfASpec) in.problem(deployment, too_costly("its rules together cost"));
}

KeyTable<Spec>::Rows rule_keys() {
  return {
      rule_key<Flag, &Rules::movable>("movable", "Whether rebalancing may move its pods.").read_after("strategy"),
      rule_key<ListOf<Name>, &Rules::datacenters>("datacenters",
                                                  "Where it may run; * matches any text. Any by default.")
          .examples(R"([["east", "west-*"]])"),
      rule_key<Name, &Rules::node_pool>("node_pool", "The pool that it runs in, or all."),
      rule_key<RuleList<constraint_keys>, &Rules::constraints>("constraints", "Tests that a node must pass.")
          .examples(R"([[{"attribute": "class", "value": "ssd"}]])"),
      rule_key<RuleList<affinity_keys>, &Rules::affinities>("affinities",
                                                            "Tests that draw pods to a node, or repel them.")
          .examples(R"([[{"attribute": "class", "value": "ssd", "weight": 80}]])"),
      rule_key<SpreadList, &Rules::spreads>("spreads",
                                            "Shares the pods among the values of a label. One for each label.")
          .examples(R"([[{"attribute": "rack"}]])"),
      rule_key<Caps, &Rules::max_per>("max_per", "The most pods on each value of a label.")
          .examples(R"([{"node": 1, "rack": 4}])"),
      rule_key<Name, &Rules::node_preference>("node_preference", "The node to choose if it fits."),
      rule_key<Strength, &Rules::preference_required>("node_preference_strength",
                                                      "With required, no other node will do.")
          .then(check_strength),
      rule_key<Name, &Rules::anti_affinity_group>("anti_affinity_group",
                                                  "Pods of a project that share a group avoid each other's nodes."),
      rule_key<Optional<Flag>, &Rules::prefer_distinct_nodes>(
          "prefer_distinct_nodes", "Prefers a node without a pod of this deployment, whatever its resource score."),
      rule_key<Optional<PresetName>, &Rules::strategy>("strategy",
                                                       "Scores free capacity, in place of the cluster's strategy."),
  };
}

}  // namespace berth::keys
