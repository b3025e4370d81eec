#include "model/text.h"

#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

namespace berth {
namespace {

constexpr std::size_t kLongestShown = 80;

template <class T>
std::optional<T> whole_text_as(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The ranges of characters that a terminal obeys or does not show. The joiners U+200C and U+200D are not among them,
/// since some languages and emoji are spelled with those.
constexpr auto kControls = std::to_array<std::pair<char32_t, char32_t>>({{0x00, 0x1f},
                                                                         {0x7f, 0x9f},
                                                                         {0xad, 0xad},
                                                                         {0x61c, 0x61c},
                                                                         {0x180e, 0x180e},
                                                                         {0x200b, 0x200b},
                                                                         {0x200e, 0x200f},
                                                                         {0x2028, 0x202e},
                                                                         {0x2060, 0x206f},
                                                                         {0xfeff, 0xfeff},
                                                                         {0xfff9, 0xfffb},
                                                                         {0xe0000, 0xe007f}});

struct ControlCharacter {
  char32_t letter;
  std::size_t bytes;
};

std::optional<ControlCharacter> control_at(std::string_view text, std::size_t index) {
  if (text[index] >= ' ' && text[index] <= '~') return std::nullopt;
  const char* next = text.data() + index;
  // Bytes that are not UTF-8 decode to a value above every range.
  const char32_t letter = boost::locale::utf::utf_traits<char>::decode(next, text.data() + text.size());
  if (std::ranges::none_of(kControls, [&](auto range) { return letter >= range.first && letter <= range.second; }))
    return std::nullopt;
  return ControlCharacter{letter, next - text.data() - index};
}

template <class Spell>
std::string with_controls_spelled(std::string_view text, Spell spell) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t i = 0; i < text.size();) {
    if (const auto control = control_at(text, i)) {
      out += spell(control->letter);
      i += control->bytes;
    } else {
      out += text[i++];
    }
  }
  return out;
}

/// The edit distance, but 1 from a short form. `wanted` is in lower case.
std::size_t slips_between(const std::string& wanted, std::string_view known) {
  const std::string candidate = lower(known);
  return wanted.size() >= 3 && candidate.starts_with(wanted) ? 1 : edit_distance(wanted, candidate);
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string upper(std::string_view text) {
  std::string out(text);
  for (char& c : out) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return out;
}

std::string lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (const auto piece = trim(text.substr(0, end)); !piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string to_utf8(char32_t letter) { return boost::locale::conv::utf_to_utf<char>(&letter, &letter + 1); }

std::u32string from_utf8(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char32_t>(text.begin(), text.end());
}

std::optional<double> to_number(std::string_view text) {
  const auto value = whole_text_as<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> to_integer(std::string_view text) { return whole_text_as<std::int64_t>(text); }

std::string printable(std::string_view text) {
  return with_controls_spelled(text, [](char32_t letter) {
    const auto number = static_cast<std::uint32_t>(letter);
    if (number < 0x80) return fmt::format("\\x{:02x}", number);
    return number <= 0xffff ? fmt::format("\\u{:04x}", number) : fmt::format("\\U{:08x}", number);
  });
}

std::string printable_json(std::string_view json) {
  return with_controls_spelled(json, [](char32_t letter) {
    if (letter < 0x20) return to_utf8(letter);  // In JSON these stand only between values.
    std::string escapes;
    for (const char16_t unit : boost::locale::conv::utf_to_utf<char16_t>(&letter, &letter + 1))
      escapes += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(unit));
    return escapes;
  });
}

bool has_control_character(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (const auto control = control_at(text, i); control && control->letter <= 0x9f) return true;
  }
  return false;
}

std::string quote(std::string_view text) {
  if (text.size() <= kLongestShown) return '"' + printable(text) + '"';
  std::size_t end = kLongestShown;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
  return '"' + printable(text.substr(0, end)) + "...\"";
}

std::string percent(double share) { return fmt::format("{:.0f}%", share * 100); }

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  from = from.substr(0, kLongestShown);
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> previous(to.size() + 1);
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> known) {
  const std::string wanted = lower(word);
  const auto distance = [&](std::string_view candidate) { return slips_between(wanted, candidate); };
  return known.empty() ? std::string_view() : *std::ranges::min_element(known, {}, distance);
}

std::string_view close_match(std::string_view word, std::span<const std::string_view> known) {
  const std::string_view meant = nearest(word, known);
  const std::size_t letters = word.size() - std::min(word.find_first_not_of('-'), word.size());
  const std::size_t most_slips = letters <= 1 ? 0 : letters <= 4 ? 1 : letters <= 9 ? 2 : 3;
  return slips_between(lower(word), meant) <= most_slips ? meant : std::string_view();
}

std::string suggestion(std::string_view word, std::span<const std::string_view> known, std::string_view otherwise) {
  const std::string_view meant = close_match(word, known);
  return meant.empty() ? std::string(otherwise) : fmt::format("; did you mean {}?", quote(meant));
}

}  // namespace berth
