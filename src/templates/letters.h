#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// UTF-8 and digits, read as Go reads them.
namespace berth::templates {

constexpr char32_t kReplacementLetter = 0xFFFD;

struct Letter {
  char32_t code = kReplacementLetter;
  std::size_t size = 1;

  /// A byte that is not UTF-8 is read as U+FFFD, with a size of 1.
  [[nodiscard]] bool is_valid() const { return code != kReplacementLetter || size > 1; }
};

/// The text must not be empty.
[[nodiscard]] Letter first_letter(std::string_view text);
[[nodiscard]] std::size_t count_letters(std::string_view text);
/// With U+FFFD for a number that is no code point.
[[nodiscard]] std::string encode_letter(std::int64_t code);
[[nodiscard]] bool is_code_point(std::int64_t code);
/// False for control characters, and for the common invisible ones.
[[nodiscard]] bool is_printable(char32_t code);
/// These know the Latin, Greek and Cyrillic alphabets.
[[nodiscard]] char32_t upper_case(char32_t code);
[[nodiscard]] char32_t lower_case(char32_t code);

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_word_letter(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
/// Takes exactly that many digits from the front of the text.
[[nodiscard]] std::optional<std::uint32_t> take_digits(std::string_view& text, std::size_t count, int base);
/// The whole text, with an optional sign. Base 0 allows Go's prefixes, such as 0x.
[[nodiscard]] std::optional<std::int64_t> read_integer(std::string_view text, int base);
[[nodiscard]] std::optional<double> read_float(std::string_view text);

}  // namespace berth::templates
