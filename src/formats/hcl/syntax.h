#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/hcl/fault.h"

// HCL's native syntax, as parsed and not yet evaluated.
namespace berth::hcl {

struct Expression {
  /// What `text` and `parts` hold for each. Chains are flat, so that only brackets make a tree deep.
  enum class Kind : std::uint8_t {
    Number,       ///< text
    Text,         ///< text
    Template,     ///< The parts, joined.
    Name,         ///< text; also `true`, `false` and `null`
    List,         ///< The items.
    Map,          ///< Keys and values in turn.
    Call,         ///< text, and the arguments
    Spread,       ///< A last argument with `...`, or a `for`'s grouped value.
    Unary,        ///< text is the operator.
    Chain,        ///< An operand, then a Step for each further one, all of one precedence.
    Step,         ///< text is the operator, and the part its right operand.
    Conditional,  ///< The condition and both results.
    Path,         ///< A value, then a Member, Index or Splat for each step into it.
    Member,       ///< text
    Index,        ///< The key.
    Splat,        ///< text is `.` or `[`.
    ForList,      ///< Two Names (the first may be empty), the collection, the condition and the value.
    ForMap,       ///< The same, and then the key.
    ForText,      ///< As ForList, with the values joined.
  };

  Kind kind = Kind::Text;
  std::uint32_t offset = 0;
  std::string text;
  std::vector<Expression> parts;
};

struct Attribute {
  std::string name;
  std::uint32_t offset = 0;
  Expression value;
};

/// A block; or the whole file, with no type.
struct Block {
  std::string type;
  std::uint32_t offset = 0;
  std::vector<std::string> labels;
  std::vector<Attribute> attributes;
  std::vector<Block> blocks;

  /// Null where there is no such attribute.
  [[nodiscard]] const Expression* find(std::string_view name) const;
};

/// Each throws Fault. Quoted attribute names and commas between attributes, which HCL 1 allowed, are read too.
[[nodiscard]] Block parse_body(std::string_view source, Allowance& allowance);
[[nodiscard]] Expression parse_expression(std::string_view source, Allowance& allowance);

}  // namespace berth::hcl
