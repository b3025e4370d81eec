#include "formats/keys/rule_keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/keys/condition_keys.h"
#include "model/text.h"

namespace berth::keys {
namespace {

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
          {key<AffinityWeight, &Affinity::weight>("weight", "Above 0 draws pods, and below 0 repels them."),
           key<RuleList<constraint_keys>, &Affinity::also>("and", "Further tests that the node must pass too.")},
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

struct TolerationText : Parsed<parse_toleration> {
  static Json write(const Toleration& toleration) { return spell(toleration); }
  static Json schema(Definitions& /*definitions*/) { return {{"type", "string"}, {"minLength", 1}}; }
};

const KeyTable<Attachment>& attachment_keys() {
  static const KeyTable<Attachment> kKeys(
      {.name = "attachment"}, {
                                  key<Name, &Attachment::name>("name", "What messages call it.").required(),
                                  key<Optional<Whole<0, limits::kReplicas>>, &Attachment::replica>(
                                      "replica", "Whose it is. By default every replica's."),
                                  key<AnyOf, &Attachment::any_of>("any_of", "The nodes that can attach it.").required(),
                              });
  return kKeys;
}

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
  const auto add_all = [&](const std::vector<Condition>& conditions) {
    for (const Condition& condition : conditions) total += in.cost_of(condition).value_or(0);
  };
  add_all(rules.constraints);
  std::ranges::for_each(rules.any_of, add_all);
  for (const Affinity& affinity : rules.affinities) add_all(affinity.conditions());
  for (const Attachment& attachment : rules.attachments) std::ranges::for_each(attachment.any_of, add_all);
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
      rule_key<AnyOf, &Rules::any_of>(
          "any_of", "Alternatives, of which a node must pass one. Each is a test, or a list of tests.")
          .examples(R"([[[{"attribute": "class", "value": "ssd"}], [{"attribute": "rack", "value": "r1"}]]])"),
      rule_key<ListOf<TolerationText, limits::kRulesOfAKind>, &Rules::tolerations>(
          "tolerations", "The taints that do not keep it off a node: KEY, KEY=VALUE or *, and perhaps :EFFECT.")
          .examples(R"([["dedicated=gpu:NoSchedule", "spot"]])"),
      rule_key<ListOf<Nested<attachment_keys>, limits::kAttachments>, &Rules::attachments>(
          "attachments", "What only some nodes can attach, such as a replica's network disk.")
          .examples(R"([[{"name": "data-0", "replica": 0, "any_of": [[{"attribute": "zone", "value": "a"}]]}]])"),
      rule_key<Flag, &Rules::never_replaced>("never_replaced", "A pod that is lost or evicted stays gone."),
      rule_key<Flag, &Rules::never_preempts>("never_preempts", "It waits for room, whatever its priority."),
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
