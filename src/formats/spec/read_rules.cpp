#include "formats/spec/read_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

Result<std::string> parse_attribute(std::string_view text) { return label_of(trim(text)).and_then(check_name); }

Result<Operator> parse_operator(std::string_view text) {
  if (const auto op = operator_named(lower(text))) return *op;
  return invalid("unknown operator {}; the operators are {}", quote(text), fmt::join(kNames<Operator>, ", "));
}

std::span<const Value> rules_in(Reader& in, const Value& list) {
  const auto rules = in.items(list);
  if (rules.size() <= limits::kRulesOfAKind) return rules;
  in.problem(list, fmt::format("has {} entries; the limit is {}", rules.size(), limits::kRulesOfAKind));
  return {};
}

Condition read_condition(Reader& in, const Value& rule) {
  Condition condition;
  const std::size_t before = in.problems();
  in.parse(in.required(rule, "attribute"), condition.attribute, parse_attribute);
  in.parse(rule["operator"], condition.op, parse_operator);
  if (!takes_value(condition.op)) {
    if (!rule["value"].text.empty() || rule["value"].size > 0)
      in.problem(rule["value"], fmt::format("{} takes no value", name_of(condition.op)));
    return condition;
  }
  const Value& value = in.required(rule, "value");
  if (!takes_list(condition.op)) {
    if (value.is_list()) {
      in.problem(value, "a list needs the operator in, not_in, set_contains or set_contains_any");
    } else {
      in.read(value, condition.values.emplace_back());
    }
  } else if (value.is_scalar()) {
    condition.values = split(value.text, ',');
  } else {
    in.read(value, condition.values);
  }
  if (in.problems() > before) return condition;
  if (condition.values.empty()) in.problem(value, "needs at least one value");
  if (const auto test = compile(condition); !test) in.problem(value, test.error().message);
  return condition;
}

Affinity read_affinity(Reader& in, const Value& rule) {
  Affinity affinity{read_condition(in, rule)};
  if (in.read(rule["weight"], affinity.weight, -100, 100) && affinity.weight == 0) {
    in.problem(rule["weight"], "cannot be 0; use 1 to 100 to draw pods and -1 to -100 to repel them");
  }
  return affinity;
}

Spread read_spread(Reader& in, const Value& rule) {
  Spread spread;
  in.parse(in.required(rule, "attribute"), spread.attribute, parse_attribute);
  in.read(rule["weight"], spread.weight, 1, 100);
  in.read(rule["max_skew"], spread.max_skew, 1, limits::kReplicas);
  std::int64_t sum = 0;
  for (const Value& target : in.members(rule["targets"])) {
    int& percent = spread.targets[std::string(target.key)];
    if (!target) in.problem(target, "needs a percent");
    in.parse(target, percent, [](std::string_view text) {
      return parse_whole(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)), 0, 100);
    });
    sum += percent;
  }
  if (sum > 100) in.problem(rule["targets"], fmt::format("the targets sum to {}%, which is above 100", sum));
  if (spread.max_skew > 0 && !spread.targets.empty()) {
    in.problem(rule["max_skew"], "is for even spreads; take out either it or the targets");
  }
  return spread;
}

void read_spreads(Reader& in, const Value& list, Rules& rules) {
  for (const Value& rule : rules_in(in, list)) {
    if (!in.map(rule, {"attribute", "weight", "targets", "max_skew"})) continue;
    Spread spread = read_spread(in, rule);
    if (!spread.attribute.empty() && std::ranges::count(rules.spreads, spread.attribute, &Spread::attribute) > 0) {
      in.problem(rule, fmt::format("a second spread over {}; each label takes one", quote(spread.attribute)));
    }
    rules.spreads.push_back(std::move(spread));
  }
}

void read_caps(Reader& in, const Value& map, Rules& rules) {
  if (map.size > limits::kRulesOfAKind)
    return in.problem(map, fmt::format("has {} entries; the limit is {}", map.size, limits::kRulesOfAKind));
  for (const Value& cap : in.members(map)) {
    const auto label = parse_attribute(cap.key);
    if (!label) {
      in.problem(cap, label.error().message);
    } else if (rules.max_per.contains(*label)) {
      in.problem(cap, fmt::format("a second cap on {}; each label takes one", quote(*label)));
    } else if (!cap) {
      in.problem(cap, "needs a number");
    } else {
      in.read(cap, rules.max_per[*label], 1, limits::kReplicas);
    }
  }
}

void read_preference(Reader& in, const Value& deployment, Rules& rules) {
  in.read_name(deployment["node_preference"], rules.node_preference);
  const Value& strength = deployment["node_preference_strength"];
  in.parse(strength, rules.preference_required, [](std::string_view text) {
    return Reader::choice(text, names("preferred", "required")).map([](std::size_t index) { return index == 1; });
  });
  if (rules.preference_required && !deployment["node_preference"]) in.problem(strength, "needs a node_preference");
}

}  // namespace

void read_rules(Reader& in, const Value& deployment, Rules& rules) {
  for (const Value& datacenter : in.items(deployment["datacenters"]))
    in.read_name(datacenter, rules.datacenters.emplace_back());
  in.read_name(deployment["node_pool"], rules.node_pool);
  for (const Value& rule : rules_in(in, deployment["constraints"])) {
    if (in.map(rule, {"attribute", "operator", "value"})) rules.constraints.push_back(read_condition(in, rule));
  }
  for (const Value& rule : rules_in(in, deployment["affinities"])) {
    if (in.map(rule, {"attribute", "operator", "value", "weight"})) rules.affinities.push_back(read_affinity(in, rule));
  }
  read_spreads(in, deployment["spreads"], rules);
  read_caps(in, deployment["max_per"], rules);
  read_preference(in, deployment, rules);
  in.read_name(deployment["anti_affinity_group"], rules.anti_affinity_group);
  if (bool distinct = false; in.read(deployment["prefer_distinct_nodes"], distinct))
    rules.prefer_distinct_nodes = distinct;
  in.parse(deployment["strategy"], rules.strategy, parse_preset);
  in.read(deployment["movable"], rules.movable);
}

}  // namespace berth
