#include <algorithm>
#include <charconv>
#include <cmath>

#include "formats/hcl/functions.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

Datum number_range(Arguments a, Context& context) {
  const Datum::Number start = a.size() > 1 ? a[0].as_number() : 0;
  const Datum::Number end = a[a.size() > 1 ? 1 : 0].as_number();
  const Datum::Number direction = end < start ? -1 : 1;
  const Datum::Number step = a.size() > 2 ? a[2].as_number() : direction;
  if (step == 0 || (end - start) / step < 0) fault(0, "range: the step never reaches the end");
  const auto count =
      static_cast<std::size_t>(std::min(std::ceil((end - start) / step), Datum::Number{limits::kValues}));
  context.allowance.take_steps(count);
  Datum::List numbers;
  for (std::size_t i = 0; i < count; ++i) numbers.push_back(Datum::number(start + step * i));
  return numbers;
}

Datum parsed_integer(Arguments a, Context& /*context*/) {
  const std::string text = a[0].text();
  const std::int64_t base = a[1].as_integer();
  if (base < 2 || base > 36) fault(0, "parseint: the base must be from 2 to 36");
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, static_cast<int>(base));
  if (error != std::errc() || end != text.data() + text.size())
    fault(0, "parseint: {} is not a whole number in base {}", quote(text), base);
  return Datum::number(number);
}

/// Snaps to an integer that is within rounding error, so that floor(0.1 * 30) is 3.
Datum::Number snapped(const Datum& value) {
  const Datum::Number nearest = std::round(value.as_number());
  return std::abs(value.as_number() - nearest) < 1e-12L ? nearest : value.as_number();
}

}  // namespace

Functions number_functions() {
  return {
      {"range", {1, 3, number_range}},
      {"parseint", {2, 2, parsed_integer}},
      {"tonumber", {1, 1, [](Arguments a, Context&) { return a[0] ? Datum::number(a[0].as_number()) : a[0]; }}},
      {"abs", {1, 1, [](Arguments a, Context&) { return Datum::number(std::abs(a[0].as_number())); }}},
      {"ceil", {1, 1, [](Arguments a, Context&) { return Datum::number(std::ceil(snapped(a[0]))); }}},
      {"floor", {1, 1, [](Arguments a, Context&) { return Datum::number(std::floor(snapped(a[0]))); }}},
      {"pow",
       {2, 2, [](Arguments a, Context&) { return Datum::number(std::pow(a[0].as_number(), a[1].as_number())); }}},
      {"log",
       {2, 2,
        [](Arguments a, Context&) { return Datum::number(std::log(a[0].as_number()) / std::log(a[1].as_number())); }}},
      {"signum",
       {1, 1,
        [](Arguments a, Context&) {
          return Datum::number(Datum::number(a[0].as_number()).compare(Datum::number(0)));
        }}},
      {"max",
       {1, Function::kAny,
        [](Arguments a, Context&) { return Datum::number(std::ranges::max(a, {}, &Datum::as_number).as_number()); }}},
      {"min",
       {1, Function::kAny,
        [](Arguments a, Context&) { return Datum::number(std::ranges::min(a, {}, &Datum::as_number).as_number()); }}},
  };
}

}  // namespace berth::hcl
