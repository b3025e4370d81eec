#include "model/condition.h"

#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <set>

#include "model/pattern.h"
#include "model/text.h"
#include "model/version.h"

namespace berth {
namespace {

std::partial_ordering compare(std::string_view label, std::string_view value) {
  const auto left = to_number(label);
  const auto right = to_number(value);
  return left && right ? *left <=> *right : std::partial_ordering(label <=> value);
}

std::size_t cost_of_range(std::string_view range) {
  constexpr std::size_t kCostOfACharacter = 10;
  return std::min(kCostOfACharacter * range.size(), kTooCostly);
}

Result<LabelTest> pattern_test(const std::string& pattern) {
  const auto compiled = compile_pattern(pattern);
  if (!compiled) return propagate(compiled);
  if (!compiled->regex) return invalid("{} is too costly a pattern", quote(pattern));
  return [regex = compiled->regex](std::string_view label) {
    return RE2::PartialMatch({label.data(), label.size()}, *regex);
  };
}

Result<VersionRange> parse_range(const std::string& text, Operator op) {
  if (cost_of_range(text) == kTooCostly) return invalid("{} is too long a range", quote(text));
  return VersionRange::parse(
      text, op == Operator::Semver ? VersionRange::Prereleases::Ordered : VersionRange::Prereleases::OptIn);
}

Result<LabelTest> version_test(const std::string& text, Operator op) {
  auto parsed = parse_range(text, op);
  if (!parsed) return propagate(parsed);
  return [range = std::move(*parsed)](std::string_view label) {
    const auto version = Version::parse(label);
    return version && range.contains(*version);
  };
}

LabelTest list_test(const Condition& condition) {
  std::set<std::string, std::less<>> listed(condition.values.begin(), condition.values.end());
  return [values = std::move(listed), op = condition.op](std::string_view label) {
    if (op == Operator::In || op == Operator::NotIn) return values.contains(label) == (op == Operator::In);
    auto members = split(label, ',');
    std::ranges::sort(members);
    if (op == Operator::SetContains) return std::ranges::includes(members, values);
    return std::ranges::any_of(members, [&](const std::string& member) { return values.contains(member); });
  };
}

}  // namespace

std::optional<Operator> operator_named(std::string_view name) {
  if (name == "==" || name == "is") return Operator::Equal;
  if (name == "not") return Operator::NotEqual;
  if (name == "set_contains_all") return Operator::SetContains;
  return named<Operator>(name);
}

bool takes_list(Operator op) {
  return op == Operator::In || op == Operator::NotIn || op == Operator::SetContains || op == Operator::SetContainsAny;
}

bool takes_value(Operator op) { return op != Operator::IsSet && op != Operator::IsNotSet; }

bool passes_without_label(Operator op) {
  return op == Operator::NotEqual || op == Operator::NotIn || op == Operator::IsNotSet;
}

Result<LabelTest> compile(const Condition& condition) {
  if (takes_list(condition.op)) return list_test(condition);
  const std::string value = condition.values.empty() ? "" : condition.values.front();
  switch (condition.op) {
    case Operator::Equal: return [value](std::string_view label) { return label == value; };
    case Operator::NotEqual: return [value](std::string_view label) { return label != value; };
    case Operator::Less: return [value](std::string_view label) { return std::is_lt(compare(label, value)); };
    case Operator::LessOrEqual: return [value](std::string_view label) { return std::is_lteq(compare(label, value)); };
    case Operator::Greater: return [value](std::string_view label) { return std::is_gt(compare(label, value)); };
    case Operator::GreaterOrEqual:
      return [value](std::string_view label) { return std::is_gteq(compare(label, value)); };
    case Operator::Regexp: return pattern_test(value);
    case Operator::Version:
    case Operator::Semver: return version_test(value, condition.op);
    default: return [set = condition.op == Operator::IsSet](std::string_view) { return set; };
  }
}

std::optional<VersionRange> version_range_of(const Condition& condition) {
  if ((condition.op != Operator::Version && condition.op != Operator::Semver) || condition.values.empty())
    return std::nullopt;
  Result<VersionRange> range = parse_range(condition.values.front(), condition.op);
  return range ? std::optional(std::move(*range)) : std::nullopt;
}

bool is_compiled(Operator op) { return op == Operator::Regexp || op == Operator::Version || op == Operator::Semver; }

Result<std::size_t> cost_of(const Condition& condition) {
  if (!is_compiled(condition.op) || condition.values.empty()) return 0;
  const std::string& value = condition.values.front();
  if (condition.op == Operator::Regexp)
    return compile_pattern(value).map([](const CompiledPattern& compiled) { return compiled.cost; });
  const std::size_t cost = cost_of_range(value);
  if (cost == kTooCostly) return cost;
  return compile(condition).map([&](const LabelTest& /*test*/) { return cost; });
}

std::string describe(const Condition& condition) {
  std::string text = fmt::format("{} {}", printable(condition.attribute), name_of(condition.op));
  if (takes_value(condition.op)) text += ' ' + quote(join(condition.values, ", "));
  return text;
}

std::string describe(const std::vector<Condition>& all) {
  std::string text;
  for (const Condition& condition : all) text += (text.empty() ? "" : " and ") + describe(condition);
  return text;
}

std::string describe(const Alternatives& alternatives) {
  std::string text;
  for (const std::vector<Condition>& all : alternatives) text += (text.empty() ? "" : ", or ") + describe(all);
  return text;
}

Result<std::string> label_of(std::string_view attribute) {
  if (!attribute.starts_with("${")) return std::string(attribute);
  if (attribute == "${node.unique.name}") return "node";
  if (attribute == "${node.datacenter}" || attribute == "${node.pool}" || attribute == "${node.class}" ||
      ((attribute.starts_with("${meta.") || attribute.starts_with("${attr.")) && attribute.ends_with('}'))) {
    const std::size_t start = attribute.find('.') + 1;
    const std::string_view label = attribute.substr(start, attribute.size() - start - 1);
    if (!label.empty()) return std::string(label);
  }
  return invalid(
      "{} names no label; write the label itself, ${{meta.X}}, ${{attr.X}}, ${{node.datacenter}}, ${{node.pool}}, "
      "${{node.class}} or ${{node.unique.name}}",
      quote(attribute));
}

Condition in_datacenters(std::span<const std::string> patterns) {
  const auto wild = [](const std::string& pattern) { return pattern.find('*') != std::string::npos; };
  if (std::ranges::none_of(patterns, wild)) return {"datacenter", Operator::In, {patterns.begin(), patterns.end()}};
  static const RE2 kQuotedStar(R"(\\\*)");
  std::vector<std::string> choices;
  for (const std::string& pattern : patterns) {
    RE2::GlobalReplace(&choices.emplace_back(RE2::QuoteMeta(pattern)), kQuotedStar, ".*");
  }
  return {"datacenter", Operator::Regexp, {"^(?:" + join(choices, "|") + ")$"}};
}

}  // namespace berth
