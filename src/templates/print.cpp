#include "templates/print.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "templates/letters.h"

namespace berth::templates {
namespace {

/// One % directive.
struct Directive {
  char verb = 'v';
  bool plus = false, minus = false, sharp = false, zero = false, space = false;
  std::size_t width = 0;
  std::optional<std::size_t> precision;

  [[nodiscard]] bool is_one_of(std::string_view verbs) const { return verbs.find(verb) != std::string_view::npos; }
};

std::string_view go_type(const Value& value) {
  if (value.boolean()) return "bool";
  if (value.integer()) return "int";
  if (value.real()) return "float64";
  if (value.string()) return "string";
  if (value.list()) return "[]interface {}";
  if (value.map()) return "map[string]interface {}";
  return value.is_nil() ? "<nil>" : "struct";
}

/// Zeros go between the prefix and the text.
void write_padded(Writer& out, const Directive& how, std::string_view text, std::string_view prefix = {}) {
  const std::size_t gap = how.width == 0 ? 0 : how.width - std::min(how.width, prefix.size() + count_letters(text));
  if (how.minus)
    (out << prefix << text).repeat(' ', gap);
  else if (how.zero)
    (out << prefix).repeat('0', gap) << text;
  else
    out.repeat(' ', gap) << prefix << text;
}

std::string sign_of(const Directive& how, bool negative) {
  return negative ? "-" : how.plus && how.verb != 'v' ? "+" : how.space ? " " : "";
}

void write_integer(Writer& out, Directive how, std::int64_t number) {
  if (how.verb == 'c') return write_padded(out, how, encode_letter(number));
  if (how.verb == 'U') return write_padded(out, how, fmt::format("U+{:04X}", static_cast<std::uint64_t>(number)));
  if (how.verb == 'q') {
    Writer quoted(out.allowance());
    write_quoted(quoted, encode_letter(number), '\'', how.plus);
    return write_padded(out, how, quoted.take());
  }
  const auto size = number < 0 ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
  const char base = how.verb == 'v' ? 'd' : how.verb == 'O' ? 'o' : how.verb;
  std::string digits = fmt::format(fmt::runtime(std::string("{:") + base + '}'), size);
  if (how.precision) {
    if (size == 0) digits.clear();
    digits.insert(0, *how.precision - std::min(*how.precision, digits.size()), '0');
    how.zero = false;
  }
  std::string prefix = sign_of(how, number < 0);
  if (how.verb == 'O') prefix += "0o";
  if (how.sharp && how.verb == 'o' && !digits.starts_with('0')) prefix += '0';
  if (how.sharp && how.is_one_of("xXb")) {
    prefix += {'0', how.verb};
    if (how.zero && !how.minus) how.width += 2;
  }
  write_padded(out, how, digits, prefix);
}

void write_float(Writer& out, Directive how, double number) {
  const double size = std::abs(number);
  if (!std::isfinite(number)) {
    how.zero = false;
    return write_padded(out, how, std::isnan(number) ? "NaN" : number < 0 ? "-Inf" : "+Inf");
  }
  std::string digits;
  const std::size_t precision = how.precision.value_or(6);
  if (how.is_one_of("vgG") && !how.precision) {
    digits = shortest_float(size);
  } else {
    constexpr std::size_t kLongestWholePart = 320;
    digits.resize(kLongestWholePart + precision);
    using enum std::chars_format;
    const auto style = how.is_one_of("fF") ? fixed : how.is_one_of("eE") ? scientific : general;
    const char* end =
        std::to_chars(digits.data(), digits.data() + digits.size(), size, style, static_cast<int>(precision)).ptr;
    digits.resize(end - digits.data());
  }
  if (how.is_one_of("EG")) std::ranges::replace(digits, 'e', 'E');
  write_padded(out, how, digits, sign_of(how, std::signbit(number)));
}

void write_string(Writer& out, const Directive& how, std::string_view text) {
  if (how.precision) {
    std::size_t end = 0;
    for (std::size_t i = 0; i < *how.precision && end < text.size(); ++i)
      end += how.is_one_of("xX") ? 1 : first_letter(text.substr(end)).size;
    text = text.substr(0, end);
  }
  if (how.verb == 's' || (how.verb == 'v' && !how.sharp)) return write_padded(out, how, text);
  Writer encoded(out.allowance());
  const auto needs_escape = [](unsigned char c) { return c == '`' || c == 0x7F || (c < ' ' && c != '\t'); };
  if (how.is_one_of("xX")) {
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (how.space && i > 0) encoded << ' ';
      if (how.sharp && (how.space || i == 0)) encoded << '0' << how.verb;
      encoded << fmt::format(fmt::runtime(how.verb == 'x' ? "{:02x}" : "{:02X}"), text[i] & 0xFF);
    }
  } else if (how.verb == 'q' && how.sharp && std::ranges::none_of(text, needs_escape)) {
    encoded << '`' << text << '`';
  } else {
    write_quoted(encoded, text, '"', how.plus);
  }
  write_padded(out, how, encoded.take());
}

void write_value(Writer& out, const Directive& how, const Value& value);

void write_with_type(Writer& out, const Value& value) {
  if (!value.is_nil()) out << go_type(value) << '=';
  write_value(out, {}, value);
}

void write_collection(Writer& out, const Directive& how, const Value& value) {
  std::string_view separator;
  if (value.list()) {
    out << '[';
    for (const Value& element : *value.list()) write_value(out << std::exchange(separator, " "), how, element);
    out << ']';
    return;
  }
  out << (value.map() ? "map[" : "{");
  for (const auto& [key, member] : members(out.allowance(), *value.object())) {
    out << std::exchange(separator, " ");
    if (value.map())
      write_value(out, how, make_text(out.allowance(), key));
    else if (how.plus)
      out << key;
    if (value.map() || how.plus) out << ':';
    write_value(out, how, member);
  }
  out << (value.map() ? ']' : '}');
}

void write_value(Writer& out, const Directive& how, const Value& value) {
  out.allowance().take_steps(1 + how.precision.value_or(0) / 16);
  if (how.verb == 'T' || (value.is_nil() && how.verb == 'v')) return write_padded(out, how, go_type(value));
  if (value.boolean() && how.is_one_of("vt")) return write_padded(out, how, *value.boolean() ? "true" : "false");
  if (value.integer() && how.is_one_of("vdboOxXcqU")) return write_integer(out, how, *value.integer());
  if (value.real() && how.is_one_of("veEfFgG")) return write_float(out, how, *value.real());
  if (value.text() && how.is_one_of("vsqxX")) return write_string(out, how, *value.text());
  if (value.list() || value.object()) return write_collection(out, how, value);
  write_with_type(out << "%!" << how.verb << '(', value);
  out << ')';
}

/// Reads the directives of a format, and hands each its argument.
class FormatReader {
 public:
  FormatReader(Allowance& allowance, std::string_view format, std::span<const Value> values)
      : out_(allowance), rest_(format), values_(values) {}

  std::string run() {
    while (!rest_.empty()) {
      const std::string_view plain = rest_.substr(0, rest_.find('%'));
      out_ << plain;
      rest_.remove_prefix(plain.size());
      if (take('%')) directive();
    }
    if (!reordered_ && next_ < values_.size()) {
      std::string_view separator = "%!(EXTRA ";
      for (const Value& extra : values_.subspan(next_)) write_with_type(out_ << std::exchange(separator, ", "), extra);
      out_ << ')';
    }
    return out_.take();
  }

 private:
  static constexpr std::int64_t kWidest = 1'000'000;

  bool take(char expected) {
    const bool found = rest_.starts_with(expected);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  std::int64_t digits() {
    std::int64_t number = 0;
    for (; !rest_.empty() && is_digit(rest_[0]); rest_.remove_prefix(1))
      number = std::min(number * 10 + (rest_[0] - '0'), kWidest + 1);
    return number;
  }

  /// [2] chooses the second argument.
  void argument_index() {
    if (!take('[')) return;
    const auto index = static_cast<std::size_t>(digits());
    if (!take(']') || index == 0 || index > values_.size()) fault("printf: the index of an argument is not valid");
    next_ = index - 1;
    reordered_ = true;
  }

  std::int64_t width_or_precision() {
    argument_index();
    const bool from_argument = take('*');
    if (from_argument && (next_ >= values_.size() || !values_[next_].integer())) fault("printf: * needs an integer");
    const std::int64_t number = from_argument ? *values_[next_++].integer() : digits();
    if (number > kWidest || number < -kWidest) fault("printf: a width or precision is above the limit of 1,000,000");
    return number;
  }

  void directive() {
    out_.allowance().take_steps(1);
    Directive how;
    while (true) {
      if (take('+'))
        how.plus = true;
      else if (take('-'))
        how.minus = true;
      else if (take('#'))
        how.sharp = true;
      else if (take('0'))
        how.zero = true;
      else if (take(' '))
        how.space = true;
      else
        break;
    }
    const std::int64_t width = width_or_precision();
    how.minus = how.minus || width < 0;
    how.width = std::abs(width);
    if (const std::int64_t precision = take('.') ? width_or_precision() : -1; precision >= 0) how.precision = precision;
    argument_index();
    if (rest_.empty()) {
      out_ << "%!(NOVERB)";
      return;
    }
    how.verb = rest_.front();
    rest_.remove_prefix(1);
    if (how.verb == '%')
      out_ << '%';
    else if (next_ < values_.size())
      write_value(out_, how, values_[next_++]);
    else
      out_ << "%!" << how.verb << "(MISSING)";
  }

  Writer out_;
  std::string_view rest_;
  std::span<const Value> values_;
  std::size_t next_ = 0;
  bool reordered_ = false;
};

}  // namespace

std::string printed(Allowance& allowance, const Value& value) {
  Writer out(allowance);
  write_value(out, {}, value);
  return out.take();
}

std::string formatted(Allowance& allowance, std::string_view format, std::span<const Value> values) {
  return FormatReader(allowance, format, values).run();
}

void write_quoted(Writer& out, std::string_view text, char mark, bool only_ascii) {
  constexpr std::string_view kNamed = "\a\b\f\n\r\t\v\\";
  out << mark;
  while (!text.empty()) {
    const Letter letter = first_letter(text);
    const std::uint32_t code = letter.code;
    if (text[0] == mark)
      out << '\\' << mark;
    else if (const auto at = kNamed.find(text[0]); at != std::string_view::npos)
      out << '\\' << "abfnrtv\\"[at];
    else if (!letter.is_valid() || code < ' ' || code == 0x7F)
      out << fmt::format("\\x{:02x}", text[0] & 0xFF);
    else if (code < 0x80 || (!only_ascii && is_printable(code)))
      out << text.substr(0, letter.size);
    else
      out << (code > 0xFFFF ? fmt::format("\\U{:08x}", code) : fmt::format("\\u{:04x}", code));
    text.remove_prefix(letter.size);
  }
  out << mark;
}

std::string shortest_float(double number, int least, int most) {
  std::array<char, 64> buffer{};
  const auto spell_as = [&](std::chars_format style) {
    return std::string(buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number, style).ptr);
  };
  const std::string scientific = spell_as(std::chars_format::scientific);
  const std::int64_t exponent = read_integer(scientific.substr(scientific.find('e') + 1), 10).value_or(0);
  return exponent < least || exponent > most ? scientific : spell_as(std::chars_format::fixed);
}

}  // namespace berth::templates
