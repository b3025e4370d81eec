// `format` and `formatlist`, with the verbs of Go's printf.

#include <fmt/printf.h>
#include <re2/re2.h>

#include <algorithm>

#include "formats/hcl/functions.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

struct Verb {
  std::string flags;
  std::string width;
  /// With its dot.
  std::string precision;
  std::string index;
  char letter = 0;

  [[nodiscard]] bool has(char flag) const { return flags.find(flag) != std::string::npos; }
  [[nodiscard]] std::size_t least() const { return width.empty() ? 0 : std::stoul(width); }
  [[nodiscard]] std::size_t digits() const { return std::stoul('0' + precision.substr(1)); }
};

std::string padded(const Verb& verb, const std::string& text) {
  const std::string filling(verb.least() - std::min(verb.least(), from_utf8(text).size()), verb.has('0') ? '0' : ' ');
  return verb.has('-') ? text + filling : filling + text;
}

std::string formatted(const Verb& verb, const Datum& value) {
  const std::string c_form = fmt::format("%{}{}{}{}", verb.flags, verb.width, verb.precision, verb.letter);
  switch (verb.letter) {
    case 'v': return padded(verb, value.type() == Datum::Type::Text && !verb.has('#') ? value.text() : value.to_json());
    case 't': return padded(verb, value.as_bool() ? "true" : "false");
    case 'b': return padded(verb, fmt::format("{:b}", value.as_integer()));
    case 'q': return padded(verb, Datum(value.text()).to_json());
    case 's': {
      if (verb.precision.empty()) return padded(verb, value.text());
      std::string cut;
      for (const char32_t letter : from_utf8(value.text()).substr(0, verb.digits())) cut += to_utf8(letter);
      return padded(verb, cut);
    }
    case 'o':
    case 'x':
    case 'X':
      if (value.as_integer() < 0) return '-' + fmt::sprintf(c_form, -value.as_integer());
      [[fallthrough]];
    case 'd': return fmt::sprintf(c_form, value.as_integer());
    default: return fmt::sprintf(c_form, static_cast<double>(value.as_number()));
  }
}

Datum format_text(Arguments a, Context& context) {
  static const RE2 kVerb(R"(%([-+# 0]*)(\d{0,4})(\.\d{0,2})?(?:\[([1-9]\d{0,5})\])?([vtbqsoxXdeEfgG%]))");
  const std::string pattern = a[0].text();
  context.allowance.take_bytes(pattern.size());
  std::string out;
  std::size_t next = 1;
  for (re2::StringPiece rest(pattern); !rest.empty();) {
    if (rest[0] != '%') {
      out += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    Verb verb;
    if (!RE2::Consume(&rest, kVerb, &verb.flags, &verb.width, &verb.precision, &verb.index, &verb.letter))
      fault(0, "format: {} does not start with a verb such as %s or %d", quote({rest.data(), rest.size()}));
    context.allowance.take_steps(10);
    if (verb.letter == '%') {
      out += '%';
      continue;
    }
    if (!verb.index.empty()) next = std::stoul(verb.index);
    if (next >= a.size()) fault(0, "format: there are more verbs than values");
    context.charge(a[next]);
    context.allowance.take_bytes(verb.least() + 8 * a[next].bytes());
    out += formatted(verb, a[next++]);
  }
  return out;
}

Datum format_list(Arguments a, Context& context) {
  const auto list = std::ranges::find_if(a.subspan(1), &Datum::is_list);
  const std::size_t rows = list == a.end() ? 1 : list->items().size();
  Datum::List lines;
  for (std::size_t row = 0; row < rows; ++row) {
    context.allowance.take_steps(a.size());
    Datum::List values;
    for (const Datum& argument : a) {
      if (argument.is_list() && argument.items().size() != rows) fault(0, "formatlist: the lists differ in length");
      values.push_back(argument.is_list() ? argument.items()[row] : argument);
    }
    lines.push_back(format_text(values, context));
  }
  return lines;
}

}  // namespace

Functions format_functions() {
  return {{"format", {1, Function::kAny, format_text}}, {"formatlist", {1, Function::kAny, format_list}}};
}

}  // namespace berth::hcl
