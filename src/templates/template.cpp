#include "templates/template.h"

#include <algorithm>

#include "templates/evaluator.h"
#include "templates/letters.h"

namespace berth::templates {
namespace {

tl::unexpected<Error> located(std::string_view text, const Fault& error) {
  const std::string_view before = text.substr(0, error.offset.value_or(0));
  const std::size_t column = count_letters(before.substr(before.rfind('\n') + 1)) + 1;
  return invalid("line {}, column {}: {}", std::ranges::count(before, '\n') + 1, column, error.cause);
}

}  // namespace

Result<> check(std::string_view text, const Delimiters& delimiters) {
  try {
    Allowance allowance;
    std::ignore = parse(text, delimiters, allowance);
    return {};
  } catch (const Fault& error) {
    return located(text, error);
  }
}

Result<Rendering> render(std::string_view text, const Delimiters& delimiters, const Context& context) {
  Allowance allowance;
  Runtime runtime{context, allowance};
  try {
    std::string output = evaluate(parse(text, delimiters, allowance), runtime);
    if (runtime.rendering.waits_for.empty()) runtime.rendering.text = std::move(output);
  } catch (const Fault& error) {
    if (runtime.rendering.waits_for.empty()) return located(text, error);
  }
  return std::move(runtime.rendering);
}

}  // namespace berth::templates
