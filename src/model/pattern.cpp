#include "model/pattern.h"

#include <re2/re2.h>

#include <algorithm>

#include "model/limits.h"
#include "model/text.h"

namespace berth {

std::size_t cost_to_parse(std::string_view pattern) {
  // A class such as \pL, or a range beyond ASCII that may have its case folded, is parsed into hundreds of ranges.
  constexpr std::size_t kCostOfAWideClass = 500;
  std::size_t cost = pattern.size();
  for (std::size_t i = 0; i + 1 < pattern.size() && cost < kTooCostly; ++i) {
    const std::string_view rest = pattern.substr(i);
    const bool wide_range = rest.starts_with("-\\x{") || (rest[0] == '-' && (rest[1] & 0x80) != 0);
    if (wide_range || rest.starts_with("\\p") || rest.starts_with("\\P")) cost += kCostOfAWideClass;
  }
  return std::min(cost, kTooCostly);
}

Result<CompiledPattern> compile_pattern(const std::string& pattern) {
  const std::size_t parsing = cost_to_parse(pattern);
  if (parsing == kTooCostly) return CompiledPattern();
  RE2::Options options(RE2::Quiet);
  // RE2 gives up once the program takes two thirds of this, at 8 bytes an instruction: a little short of kTooCostly.
  options.set_max_mem(limits::kMebibyte);
  auto regex = std::make_shared<const RE2>(pattern, options);
  if (regex->error_code() == RE2::ErrorPatternTooLarge) return CompiledPattern();
  if (!regex->ok()) return invalid("{} is not a valid pattern: {}", quote(pattern), printable(regex->error()));
  const auto instructions = static_cast<std::size_t>(regex->ProgramSize());
  return CompiledPattern{std::move(regex), std::max(parsing, instructions)};
}

}  // namespace berth
