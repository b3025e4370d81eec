#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "model/result.h"

namespace re2 {
class RE2;
}

// Compiles users' regular expressions at a bounded cost. The unit of cost is one instruction of RE2's program, or
// about as much work.
namespace berth {

/// Nothing that costs this much is compiled, wherever it comes from. Readers of new input set lower limits.
constexpr std::size_t kTooCostly = 100'000;

struct CompiledPattern {
  /// Null where the cost is kTooCostly.
  std::shared_ptr<const re2::RE2> regex;
  /// Of compiling it, and at worst of running it over one character.
  std::size_t cost = kTooCostly;
};

/// What merely parsing it may cost, judged from its text. At most kTooCostly.
[[nodiscard]] std::size_t cost_to_parse(std::string_view pattern);
/// Fails where it is malformed.
[[nodiscard]] Result<CompiledPattern> compile_pattern(const std::string& pattern);

}  // namespace berth
