#pragma once

#include <compare>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/names.h"
#include "model/result.h"
#include "model/version.h"

namespace berth {

enum class Operator {
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  In,
  NotIn,
  Regexp,
  Version,
  Semver,
  SetContains,
  SetContainsAny,
  IsSet,
  IsNotSet,
};
template <>
inline constexpr auto kNames<Operator> = names("=", "!=", "<", "<=", ">", ">=", "in", "not_in", "regexp", "version",
                                               "semver", "set_contains", "set_contains_any", "is_set", "is_not_set");

/// By its name or one of its other spellings.
[[nodiscard]] std::optional<Operator> operator_named(std::string_view name);
[[nodiscard]] bool takes_list(Operator op);
[[nodiscard]] bool takes_value(Operator op);

/// A test of one node label: the body of a constraint or an affinity.
struct Condition {
  std::string attribute;
  Operator op = Operator::Equal;
  /// Several only where the operator takes a list.
  std::vector<std::string> values;

  auto operator<=>(const Condition&) const = default;
};

/// A node must pass every test of at least one of these.
using Alternatives = std::vector<std::vector<Condition>>;

/// Whether a label's value passes.
using LabelTest = std::function<bool(std::string_view)>;

/// Fails where the pattern or the version range is malformed, or costs `kTooCostly` (see pattern.h).
[[nodiscard]] Result<LabelTest> compile(const Condition& condition);
/// For a well-formed test of a version: the range that a label must be in.
[[nodiscard]] std::optional<VersionRange> version_range_of(const Condition& condition);
/// Whether its value is a pattern or a version range.
[[nodiscard]] bool is_compiled(Operator op);
/// What its pattern or version range costs, up to `kTooCostly`; 0 for other operators. Fails where that is malformed.
[[nodiscard]] Result<std::size_t> cost_of(const Condition& condition);
[[nodiscard]] bool passes_without_label(Operator op);
[[nodiscard]] std::string describe(const Condition& condition);
[[nodiscard]] std::string describe(const std::vector<Condition>& all);
[[nodiscard]] std::string describe(const Alternatives& alternatives);

/// The label that an attribute means: `${meta.rack}` is `rack`.
[[nodiscard]] Result<std::string> label_of(std::string_view attribute);
/// Passes the datacenters named, where `*` stands for any text.
[[nodiscard]] Condition in_datacenters(std::span<const std::string> patterns);

}  // namespace berth
