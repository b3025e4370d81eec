#include <algorithm>
#include <charconv>
#include <cmath>

#include "formats/hcl/functions.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

Datum counting(Arguments a, Surroundings& surroundings) {
  const Datum::Number start = a.size() > 1 ? a[0].amount() : 0;
  const Datum::Number end = a[a.size() > 1 ? 1 : 0].amount();
  const Datum::Number direction = end < start ? -1 : 1;
  const Datum::Number step = a.size() > 2 ? a[2].amount() : direction;
  if (step == 0 || (end - start) / step < 0) fault(0, "range: the step never reaches the end");
  const auto count =
      static_cast<std::size_t>(std::min(std::ceil((end - start) / step), Datum::Number{limits::kValues}));
  surroundings.allowance.take_steps(count);
  Datum::List numbers;
  for (std::size_t i = 0; i < count; ++i) numbers.push_back(Datum::number(start + step * i));
  return numbers;
}

Datum parsed_integer(Arguments a, Surroundings& /*surroundings*/) {
  const std::string text = a[0].text();
  const std::int64_t base = a[1].whole();
  if (base < 2 || base > 36) fault(0, "parseint: the base must be from 2 to 36");
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, static_cast<int>(base));
  if (error != std::errc() || end != text.data() + text.size())
    fault(0, "parseint: {} is not a whole number in base {}", quote(text), base);
  return Datum::number(number);
}

/// Without the error of binary fractions, which would make floor(0.1 * 30) other than 3.
Datum::Number settled(const Datum& value) {
  const Datum::Number nearest = std::round(value.amount());
  return std::abs(value.amount() - nearest) < 1e-12L ? nearest : value.amount();
}

}  // namespace

Functions number_functions() {
  using S = Surroundings;
  return {
      {"range", {1, 3, counting}},
      {"parseint", {2, 2, parsed_integer}},
      {"tonumber", {1, 1, [](Arguments a, S&) { return a[0] ? Datum::number(a[0].amount()) : a[0]; }}},
      {"abs", {1, 1, [](Arguments a, S&) { return Datum::number(std::abs(a[0].amount())); }}},
      {"ceil", {1, 1, [](Arguments a, S&) { return Datum::number(std::ceil(settled(a[0]))); }}},
      {"floor", {1, 1, [](Arguments a, S&) { return Datum::number(std::floor(settled(a[0]))); }}},
      {"pow", {2, 2, [](Arguments a, S&) { return Datum::number(std::pow(a[0].amount(), a[1].amount())); }}},
      {"log", {2, 2, [](Arguments a, S&) { return Datum::number(std::log(a[0].amount()) / std::log(a[1].amount())); }}},
      {"signum",
       {1, 1, [](Arguments a, S&) { return Datum::number(Datum::number(a[0].amount()).compare(Datum::number(0))); }}},
      {"max",
       {1, Function::kAny,
        [](Arguments a, S&) { return Datum::number(std::ranges::max(a, {}, &Datum::amount).amount()); }}},
      {"min",
       {1, Function::kAny,
        [](Arguments a, S&) { return Datum::number(std::ranges::min(a, {}, &Datum::amount).amount()); }}},
  };
}

}  // namespace berth::hcl
