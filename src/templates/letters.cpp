#include "templates/letters.h"

#include <array>
#include <charconv>
#include <limits>

#include "model/text.h"

namespace berth::templates {
namespace {

/// Every `stride`th code from `first` to `last` is a capital, whose small letter is `distance` further on.
struct Capitals {
  char32_t first, last, distance, stride;

  [[nodiscard]] bool has(char32_t code) const { return code >= first && code <= last && (code - first) % stride == 0; }
};
constexpr std::array<Capitals, 12> kCapitals{{{'A', 'Z', 32, 1},
                                              {0xC0, 0xD6, 32, 1},
                                              {0xD8, 0xDE, 32, 1},
                                              {0x100, 0x12E, 1, 2},
                                              {0x132, 0x136, 1, 2},
                                              {0x139, 0x147, 1, 2},
                                              {0x14A, 0x176, 1, 2},
                                              {0x179, 0x17D, 1, 2},
                                              {0x391, 0x3A1, 32, 1},
                                              {0x3A3, 0x3AB, 32, 1},
                                              {0x400, 0x40F, 80, 1},
                                              {0x410, 0x42F, 32, 1}}};

/// Removes a sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

}  // namespace

bool is_code_point(std::int64_t code) { return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF); }

Letter first_letter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < size) return {};
  char32_t code = lead & (0x7FU >> size);
  for (const char next : text.substr(1, size - 1)) {
    if ((next & 0xC0) != 0x80) return {};
    code = code << 6 | (next & 0x3F);
  }
  const bool overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
  return overlong || !is_code_point(code) ? Letter() : Letter{code, size};
}

std::size_t count_letters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) text.remove_prefix(first_letter(text).size);
  return count;
}

std::string encode_letter(std::int64_t code) {
  return to_utf8(is_code_point(code) ? static_cast<char32_t>(code) : kReplacementLetter);
}

bool is_printable(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  const bool hidden = code < ' ' || within(0x7F, 0xA0) || code == 0xAD || within(0x2000, 0x200F) ||
                      within(0x2028, 0x202F) || within(0x205F, 0x206F) || code == 0x3000 || within(0xE000, 0xF8FF) ||
                      code == 0xFEFF;
  return !hidden;
}

char32_t upper_case(char32_t code) {
  for (const Capitals& capitals : kCapitals)
    if (capitals.has(code - capitals.distance)) return code - capitals.distance;
  return code;
}

char32_t lower_case(char32_t code) {
  for (const Capitals& capitals : kCapitals)
    if (capitals.has(code)) return code + capitals.distance;
  return code;
}

std::optional<std::uint32_t> take_digits(std::string_view& text, std::size_t count, int base) {
  std::uint32_t number = 0;
  if (text.size() < count || std::from_chars(text.data(), text.data() + count, number, base).ptr != text.data() + count)
    return std::nullopt;
  text.remove_prefix(count);
  return number;
}

std::optional<std::int64_t> read_integer(std::string_view text, int base) {
  const bool negative = take_sign(text);
  if (base == 0 && text.size() > 1 && text[0] == '0') {
    const int prefix = text[1] | 0x20;
    base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 8;
    if (base != 8 || prefix == 'o') text.remove_prefix(2);
  }
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size, base == 0 ? 10 : base);
  const std::uint64_t most = std::uint64_t{std::numeric_limits<std::int64_t>::max()} + (negative ? 1 : 0);
  if (error != std::errc() || end != text.data() + text.size() || size > most) return std::nullopt;
  return static_cast<std::int64_t>(negative ? 0 - size : size);
}

std::optional<double> read_float(std::string_view text) {
  const bool negative = take_sign(text);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  if (text.starts_with('-') || (hex && text.find_first_of("pP") == std::string_view::npos)) return std::nullopt;
  double size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size,
                                            hex ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return negative ? -size : size;
}

}  // namespace berth::templates
