#pragma once

#include "formats/keys/syntax.h"
#include "model/condition.h"
#include "model/limits.h"

// Tests of labels, which constraints, affinities and selectors share.
namespace berth::keys {

template <auto Keys>
using RuleList = ListOf<Nested<Keys>, limits::kRulesOfAKind>;
using PodCount = Whole<1, limits::kReplicas>;

[[nodiscard]] Result<std::string> parse_attribute(std::string_view text);
[[nodiscard]] Result<Operator> parse_operator(std::string_view text);
/// The message for a subject that passes the limit on patterns.
[[nodiscard]] std::string too_costly(std::string_view subject);
/// Reads one value or a list, as the operator requires, and tries the test that they make.
void read_operand(Reader& in, const Value& value, Condition& condition);
void check_operand_is_wanted(Reader& in, const Value& rule, Operator op);
[[nodiscard]] Json write_operand(const Condition& condition);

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

[[nodiscard]] const KeyTable<Condition>& constraint_keys();

/// A list of alternatives, each of which is a test or a list of tests.
struct AnyOf : ListOf<RuleList<constraint_keys>, limits::kRulesOfAKind> {
  static bool read(Reader& in, const Value& list, Alternatives& alternatives) {
    return ListOf::read(in, list, alternatives, [&](const Value& item, const std::vector<Condition>& /*all*/) {
      if (item.size == 0) in.problem(item, "needs at least one test");
    });
  }
  static Json schema(Definitions& definitions) {
    const Json alternative = RuleList<constraint_keys>::schema(definitions);
    const Json list{{"type", "array"}, {"items", alternative}, {"maxItems", limits::kRulesOfAKind}};
    return definitions.add("alternatives", {{"anyOf", Json::array({list, alternative})}});
  }
};

}  // namespace berth::keys
