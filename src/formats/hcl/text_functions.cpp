#include <re2/re2.h>

#include <algorithm>
#include <clocale>
#include <cstring>
#include <cwctype>

#include "formats/hcl/functions.h"
#include "model/pattern.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

/// The charge for compiling a regular expression, which is done at each call.
constexpr std::size_t kStepsOfAPattern = 200;

std::u32string letters_of(const Datum& text, Context& context) {
  context.allowance.take_bytes(8 * text.bytes());
  return from_utf8(text.text());
}

Datum text_from(std::u32string_view letters) {
  std::string text;
  for (const char32_t letter : letters) text += to_utf8(letter);
  return text;
}

locale_t unicode() {
  static const locale_t kLocale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (kLocale == nullptr) fault(0, "this needs the locale C.UTF-8, which is not installed");
  return kLocale;
}

template <wint_t (*Change)(wint_t, locale_t)>
Datum change_case(Arguments a, Context& context) {
  std::u32string letters = letters_of(a[0], context);
  for (char32_t& letter : letters) letter = Change(letter, unicode());
  return text_from(letters);
}

Datum title_case(Arguments a, Context& context) {
  std::u32string letters = letters_of(a[0], context);
  bool in_word = false;
  for (char32_t& letter : letters) {
    if (!std::exchange(in_word, letter == '_' || iswalnum_l(letter, unicode()) != 0))
      letter = towupper_l(letter, unicode());
  }
  return text_from(letters);
}

/// Splits as Go does: an empty separator gives each character alone.
std::vector<std::string> pieces_of(const Datum& whole, const std::string& separator, Context& context) {
  std::vector<std::string> pieces;
  const auto add = [&](std::string piece) {
    context.allowance.take_steps(1);
    pieces.push_back(std::move(piece));
  };
  if (separator.empty()) {
    for (const char32_t letter : letters_of(whole, context)) add(to_utf8(letter));
    return pieces;
  }
  const std::string text = whole.text();
  std::string_view rest = text;
  // memmem, unlike find, is linear whatever the separator.
  while (const void* hit = memmem(rest.data(), rest.size(), separator.data(), separator.size())) {
    add({rest.data(), static_cast<const char*>(hit)});
    rest.remove_prefix(pieces.back().size() + separator.size());
  }
  add(std::string(rest));
  return pieces;
}

Datum joined(const std::vector<std::string>& pieces, const std::string& separator, Context& context) {
  context.allowance.take_bytes(pieces.size() * separator.size());
  return join(pieces, separator);
}

Datum join_lists(Arguments a, Context& context) {
  std::vector<std::string> pieces;
  for (const Datum& list : a.subspan(1)) {
    for (const Datum& item : list.items()) pieces.push_back(item.text());
  }
  return joined(pieces, a[0].text(), context);
}

Datum replace_text(Arguments a, Context& context) {
  std::vector<std::string> pieces = pieces_of(a[0], a[1].text(), context);
  if (a[1].text().empty()) {
    pieces.emplace_back();
    pieces.emplace(pieces.begin());
  }
  return joined(pieces, a[2].text(), context);
}

/// Expands `$1`, `${1}`, `$name` and `$$` in a replacement.
std::string fill_in(const std::string& replacement, const RE2& pattern, std::span<const re2::StringPiece> groups,
                    Allowance& allowance) {
  static const RE2 kReference(R"((?s)(.*?)\$(?:(\$)|(\w+)|\{(\w+)\}))");
  std::string out;
  re2::StringPiece rest(replacement);
  std::string before;
  std::string dollar;
  std::string bare;
  std::string braced;
  while (replacement.find('$') != std::string::npos &&
         RE2::Consume(&rest, kReference, &before, &dollar, &bare, &braced)) {
    allowance.take_steps(5);
    out.append(before).append(dollar);
    const auto named_group = pattern.NamedCapturingGroups().find(bare + braced);
    const auto index = static_cast<std::size_t>(named_group != pattern.NamedCapturingGroups().end()
                                                    ? named_group->second
                                                    : to_integer(bare + braced).value_or(-1));
    if (index >= groups.size()) continue;
    allowance.take_bytes(groups[index].size());
    out.append(groups[index].begin(), groups[index].end());
  }
  return out.append(rest.begin(), rest.end());
}

Datum replace_pattern(Arguments a, Context& context) {
  Allowance& allowance = context.allowance;
  allowance.take_steps(kStepsOfAPattern + 10 * a[1].bytes() + cost_to_parse(a[1].text()));
  const auto compiled = compile_pattern(a[1].text());
  if (!compiled) fault(0, "{}", compiled.error().message);
  if (!compiled->regex)
    throw Fault{0, quote(a[1].text()) + " costs more than the limit of 100,000 for a pattern", true};
  allowance.take_steps(compiled->cost);
  const RE2& pattern = *compiled->regex;
  // Each instruction may copy the positions of all the groups.
  const auto size = static_cast<std::size_t>(pattern.ProgramSize()) * (1 + pattern.NumberOfCapturingGroups() / 16);
  const std::string text = a[0].text();
  const std::string replacement = a[2].text();
  std::vector<re2::StringPiece> groups(pattern.NumberOfCapturingGroups() + 1);
  std::string out;
  std::size_t copied = 0;
  for (std::size_t from = 0; from <= text.size();) {
    // At worst each search runs every instruction on all the text that is left.
    allowance.take_steps(2 + (text.size() - from) * size / 64);
    allowance.take_bytes(replacement.size());
    if (!pattern.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size()))) break;
    const std::size_t start = groups[0].data() - text.data();
    const std::size_t end = start + groups[0].size();
    out.append(text, copied, start - copied);
    if (end > copied || from == 0) out += fill_in(replacement, pattern, groups, allowance);
    copied = end;
    from = std::max(end, from + 1);
    while (from < text.size() && (text[from] & 0xc0) == 0x80) ++from;
  }
  return out.append(text, copied);
}

Datum part_of_text(Arguments a, Context& context) {
  const std::u32string letters = letters_of(a[0], context);
  const auto size = static_cast<std::int64_t>(letters.size());
  const std::int64_t start = std::clamp(a[1].as_integer() + (a[1].as_integer() < 0 ? size : 0), std::int64_t{0}, size);
  return text_from(letters.substr(start, a[2].as_integer() < 0 ? size : a[2].as_integer()));
}

Datum trim_letters(Arguments a, Context& context) {
  std::u32string letters = letters_of(a[0], context);
  const std::u32string unwanted = letters_of(a.size() > 1 ? a[1] : " \t\n\v\f\r", context);
  context.allowance.take_bytes(letters.size() * unwanted.size());
  letters.erase(letters.find_last_not_of(unwanted) + 1);
  return text_from(letters.erase(0, letters.find_first_not_of(unwanted)));
}

Datum indent_lines(Arguments a, Context& context) {
  const auto width = static_cast<std::size_t>(std::max(a[0].as_integer(), std::int64_t{0}));
  context.allowance.take_bytes(width);
  return joined(pieces_of(a[1], "\n", context), '\n' + std::string(width, ' '), context);
}

}  // namespace

Functions text_functions() {
  return {
      {"upper", {1, 1, change_case<towupper_l>}},
      {"lower", {1, 1, change_case<towlower_l>}},
      {"title", {1, 1, title_case}},
      {"join", {2, Function::kAny, join_lists}},
      {"replace", {3, 3, replace_text}},
      {"regex_replace", {3, 3, replace_pattern}},
      {"substr", {3, 3, part_of_text}},
      {"trim", {2, 2, trim_letters}},
      {"trimspace", {1, 1, trim_letters}},
      {"indent", {2, 2, indent_lines}},
      {"split",
       {2, 2,
        [](Arguments a, Context& context) -> Datum {
          const std::vector<std::string> pieces = pieces_of(a[1], a[0].text(), context);
          return Datum::List(pieces.begin(), pieces.end());
        }}},
      {"strlen", {1, 1, [](Arguments a, Context& context) { return Datum::number(letters_of(a[0], context).size()); }}},
      {"strrev",
       {1, 1,
        [](Arguments a, Context& context) {
          std::u32string letters = letters_of(a[0], context);
          std::ranges::reverse(letters);
          return text_from(letters);
        }}},
      {"chomp",
       {1, 1,
        [](Arguments a, Context&) -> Datum {
          const std::string text = a[0].text();
          return text.substr(0, text.find_last_not_of("\r\n") + 1);
        }}},
      {"trimprefix",
       {2, 2,
        [](Arguments a, Context&) -> Datum {
          return a[0].text().substr(a[0].text().starts_with(a[1].text()) ? a[1].text().size() : 0);
        }}},
      {"trimsuffix",
       {2, 2,
        [](Arguments a, Context&) -> Datum {
          const std::string text = a[0].text();
          return text.substr(0, text.size() - (text.ends_with(a[1].text()) ? a[1].text().size() : 0));
        }}},
      {"tostring", {1, 1, [](Arguments a, Context&) -> Datum { return a[0] ? a[0].text() : a[0]; }}},
      {"tobool", {1, 1, [](Arguments a, Context&) { return a[0] ? Datum::boolean(a[0].as_bool()) : a[0]; }}},
  };
}

}  // namespace berth::hcl
