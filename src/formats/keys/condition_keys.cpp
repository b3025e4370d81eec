#include "formats/keys/condition_keys.h"

#include <fmt/format.h>

#include "model/text.h"

namespace berth::keys {

Result<std::string> parse_attribute(std::string_view text) { return label_of(trim(text)).and_then(check_name); }

Result<Operator> parse_operator(std::string_view text) {
  if (const auto op = operator_named(lower(text))) return *op;
  return invalid("unknown operator {}; the operators are {}", quote(text), fmt::join(kNames<Operator>, ", "));
}

std::string too_costly(std::string_view subject) {
  return fmt::format(
      "{} more than the limit of 20,000 for a deployment's patterns and version ranges; repeat less, "
      "write [a-z] for a class such as \\pL, or list the values with the operator in",
      subject);
}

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

const KeyTable<Condition>& constraint_keys() {
  static const KeyTable<Condition> kKeys({.name = "constraint"}, condition_rows<Condition>());
  return kKeys;
}

}  // namespace berth::keys
