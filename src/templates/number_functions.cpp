// Arithmetic, and numbers from text. Integers wrap around at 64 bits, as in Go.

#include <algorithm>
#include <cmath>

#include "templates/functions.h"
#include "templates/letters.h"

namespace berth::templates {
namespace {

enum class Operation { Add, Subtract, Multiply, Divide, Modulo, Minimum, Maximum };

template <class Number>
Number calculate(Operation operation, Number left, Number right) {
  return operation == Operation::Add        ? left + right
         : operation == Operation::Subtract ? left - right
         : operation == Operation::Multiply ? left * right
                                            : left / right;
}

std::int64_t calculate_integers(const Call& call, Operation operation, std::int64_t left, std::int64_t right) {
  if (operation == Operation::Minimum) return std::min(left, right);
  if (operation == Operation::Maximum) return std::max(left, right);
  if (operation != Operation::Divide && operation != Operation::Modulo)
    return static_cast<std::int64_t>(calculate<std::uint64_t>(operation, left, right));
  if (right == 0) call.fail("division by zero");
  // Dividing the least integer by -1 would trap.
  if (right == -1) return operation == Operation::Modulo ? 0 : calculate_integers(call, Operation::Subtract, 0, left);
  return operation == Operation::Modulo ? left % right : left / right;
}

double number_argument(const Call& call, std::size_t index) {
  if (call[index].integer()) return static_cast<double>(call.integer(index));
  if (!call[index].real()) call.wrong_type(index, "a number");
  return *call[index].real();
}

/// The left operand comes last, so that it can be piped in: `5 | subtract 2` is 3.
template <Operation kOperation>
Value arithmetic(const Call& call) {
  if (kOperation == Operation::Modulo || (call[0].integer() && call[1].integer()))
    return Value(calculate_integers(call, kOperation, call.integer(1), call.integer(0)));
  const double left = number_argument(call, 1);
  const double right = number_argument(call, 0);
  if (kOperation == Operation::Minimum) return call[left < right ? 1 : 0];
  if (kOperation == Operation::Maximum) return call[left > right ? 1 : 0];
  return Value(calculate(kOperation, left, right));
}

/// Sprig takes anything for an integer, and gives 0 where it makes no sense.
std::int64_t loose_integer(const Value& value) {
  if (value.integer()) return *value.integer();
  if (value.real()) return std::abs(*value.real()) < 0x1p63 ? static_cast<std::int64_t>(*value.real()) : 0;
  if (value.text()) return read_integer(*value.text(), 0).value_or(0);
  return value.boolean() && *value.boolean() ? 1 : 0;
}

template <Operation kOperation>
Value sprig_arithmetic(const Call& call) {
  std::int64_t result = loose_integer(call[0]);
  for (std::size_t i = 1; i < call.size(); ++i)
    result = calculate_integers(call, kOperation, result, loose_integer(call[i]));
  return Value(result);
}

std::int64_t parse_integer(const Call& call, std::size_t index) {
  const auto number = call.text(index).empty() ? 0 : read_integer(call.text(index), 10);
  if (!number) call.fail("the text is not an integer of 64 bits");
  return *number;
}

Value parse_unsigned(const Call& call) {
  if (!call.text(0).empty() && !is_digit(call.text(0).front())) call.fail("the text is not an unsigned integer");
  return Value(parse_integer(call, 0));
}

Value parse_float(const Call& call) {
  const auto number = call.text(0).empty() ? 0.0 : read_float(call.text(0));
  if (!number) call.fail("the text is not a number");
  return Value(*number);
}

Value parse_boolean(const Call& call) {
  for (const std::string_view word : {"1", "t", "T", "true", "True", "TRUE"})
    if (call.text(0) == word) return Value(true);
  for (const std::string_view word : {"", "0", "f", "F", "false", "False", "FALSE"})
    if (call.text(0) == word) return Value(false);
  call.fail("the text is neither true nor false");
}

Value count_up(const Call& call) {
  const auto bound = [&](std::size_t i) { return call[i].text() ? parse_integer(call, i) : call.integer(i); };
  const std::int64_t end = bound(call.size() - 1);
  List numbers;
  for (std::int64_t i = call.size() == 2 ? bound(0) : 0; i < end; ++i) append(call.allowance, numbers, Value(i));
  return Value(std::move(numbers));
}

}  // namespace

std::vector<Function> number_functions() {
  return {
      {"add", 2, 2, arithmetic<Operation::Add>},
      {"subtract", 2, 2, arithmetic<Operation::Subtract>},
      {"multiply", 2, 2, arithmetic<Operation::Multiply>},
      {"divide", 2, 2, arithmetic<Operation::Divide>},
      {"modulo", 2, 2, arithmetic<Operation::Modulo>},
      {"minimum", 2, 2, arithmetic<Operation::Minimum>},
      {"maximum", 2, 2, arithmetic<Operation::Maximum>},
      {"parseInt", 1, 1, [](const Call& c) { return Value(parse_integer(c, 0)); }},
      {"parseUint", 1, 1, parse_unsigned},
      {"parseFloat", 1, 1, parse_float},
      {"parseBool", 1, 1, parse_boolean},
      {"loop", 1, 2, count_up},
      {"sprig_int", 1, 1, [](const Call& c) { return Value(loose_integer(c[0])); }},
      {"sprig_int64", 1, 1, [](const Call& c) { return Value(loose_integer(c[0])); }},
      {"sprig_atoi", 1, 1, [](const Call& c) { return Value(read_integer(c.text(0), 10).value_or(0)); }},
      {"sprig_add", 1, kAnyNumber, sprig_arithmetic<Operation::Add>},
      {"sprig_add1", 1, 1,
       [](const Call& c) { return Value(calculate_integers(c, Operation::Add, loose_integer(c[0]), 1)); }},
      {"sprig_sub", 2, 2, sprig_arithmetic<Operation::Subtract>},
      {"sprig_mul", 1, kAnyNumber, sprig_arithmetic<Operation::Multiply>},
      {"sprig_div", 2, 2, sprig_arithmetic<Operation::Divide>},
      {"sprig_mod", 2, 2, sprig_arithmetic<Operation::Modulo>},
      {"sprig_min", 1, kAnyNumber, sprig_arithmetic<Operation::Minimum>},
      {"sprig_max", 1, kAnyNumber, sprig_arithmetic<Operation::Maximum>},
  };
}

}  // namespace berth::templates
