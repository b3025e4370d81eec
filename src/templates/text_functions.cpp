// Functions on strings, and regular expressions. The string that is worked on comes last, so that it can be piped in.

#include <re2/re2.h>

#include "templates/functions.h"
#include "templates/letters.h"
#include "templates/print.h"

namespace berth::templates {
namespace {

std::string_view without_ends(std::string_view text, std::string_view letters = " \t\n\v\f\r") {
  const auto is_listed = [&](std::string_view letter) { return find_text(letters, letter) != std::string_view::npos; };
  while (!text.empty() && is_listed(text.substr(0, first_letter(text).size)))
    text.remove_prefix(first_letter(text).size);
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && text.size() - last < 4 && (text[last] & 0xC0) == 0x80) --last;
    if (!is_listed(text.substr(last))) break;
    text = text.substr(0, last);
  }
  return text;
}

Value trim_space(const Call& call) { return make_text(call.allowance, without_ends(call.text(0))); }

Value trim_letters(const Call& call) {
  call.allowance.take_steps(call.text(0).size() * call.text(1).size() / 1024);
  return make_text(call.allowance, without_ends(call.text(1), call.text(0)));
}

Value trim_prefix(const Call& call) {
  const std::string_view text = call.text(1);
  return make_text(call.allowance, text.substr(text.starts_with(call.text(0)) ? call.text(0).size() : 0));
}

Value trim_suffix(const Call& call) {
  const std::string_view text = call.text(1);
  return make_text(call.allowance,
                   text.substr(0, text.size() - (text.ends_with(call.text(0)) ? call.text(0).size() : 0)));
}

enum class LetterCase { Lower, Upper, Title };

template <LetterCase kCase>
Value change_case(const Call& call) {
  Writer out(call.allowance);
  bool in_word = false;
  for (std::string_view rest = call.text(0); !rest.empty();) {
    const auto [code, size] = first_letter(rest);
    if (kCase == LetterCase::Lower)
      out << encode_letter(lower_case(code));
    else
      out << encode_letter(kCase == LetterCase::Title && in_word ? code : upper_case(code));
    in_word = is_word_letter(rest[0]) || code >= 0xC0 || (in_word && code == '\'');
    rest.remove_prefix(size);
  }
  return Value(out.take());
}

/// An empty separator splits the text into its letters.
List split_at(Allowance& allowance, std::string_view text, std::string_view separator) {
  List pieces;
  while (!separator.empty() || !text.empty()) {
    const std::size_t end = separator.empty() ? first_letter(text).size : find_text(text, separator);
    append(allowance, pieces, make_text(allowance, text.substr(0, end)));
    if (end == std::string_view::npos) break;
    text.remove_prefix(end + separator.size());
  }
  return pieces;
}

Value split_trimmed(const Call& call) {
  const std::string_view text = without_ends(call.text(1));
  return Value(text.empty() ? List() : split_at(call.allowance, text, call.text(0)));
}

Value split_to_map(const Call& call) {
  Object result{.absent = Value(std::string())};
  for (const Value& piece : split_at(call.allowance, without_ends(call.text(2)), call.text(0))) {
    const std::string_view pair = *piece.string();
    if (const std::size_t at = find_text(pair, call.text(1)); at != std::string_view::npos)
      put(call.allowance, result.entries, pair.substr(0, at),
          make_text(call.allowance, pair.substr(at + call.text(1).size())));
  }
  return Value(std::move(result));
}

Value join_list(const Call& call) {
  Writer out(call.allowance);
  std::string_view separator;
  for (const Value& element : call.list(1))
    out << std::exchange(separator, call.text(0)) << printed(call.allowance, element);
  return Value(out.take());
}

Value replace_all(const Call& call) {
  Writer out(call.allowance);
  const bool everywhere = call.text(0).empty();
  std::string_view between = everywhere ? call.text(1) : "";
  for (const Value& piece : split_at(call.allowance, call.text(2), call.text(0)))
    out << std::exchange(between, call.text(1)) << *piece.string();
  if (everywhere) out << call.text(1);
  return Value(out.take());
}

std::string indented(const Call& call, bool empty_lines_too) {
  Writer out(call.allowance);
  std::string_view separator;
  for (const Value& line : split_at(call.allowance, call.text(1), "\n")) {
    out << std::exchange(separator, "\n");
    out.repeat(' ', empty_lines_too || line.is_true() ? call.count(0) : 0) << *line.string();
  }
  return out.take();
}

Value repeat_text(const Call& call) {
  const std::string_view text = call.text(1);
  call.allowance.take_bytes(call.count(0), text.size());
  const std::size_t size = call.count(0) * text.size();
  std::string result;
  while (result.size() < size) result += text;
  return Value(std::move(result));
}

template <char kMark>
Value quote_each(const Call& call) {
  Writer out(call.allowance);
  std::string_view separator;
  for (const Value& value : call.arguments) {
    if (value.is_nil()) continue;
    out << std::exchange(separator, " ");
    if (kMark == '"')
      write_quoted(out, printed(call.allowance, value));
    else
      out << kMark << printed(call.allowance, value) << kMark;
  }
  return Value(out.take());
}

/// The first argument. The last few are kept, since a loop usually repeats its patterns.
CompiledPattern pattern_argument(const Call& call) {
  constexpr std::size_t kPatternsKept = 8;
  auto& kept = call.runtime.patterns;
  if (const auto found = kept.find(call.text(0)); found != kept.end()) return found->second;
  call.allowance.take_steps(cost_to_parse(call.text(0)));
  const auto compiled = compile_pattern(std::string(call.text(0)));
  // The error would quote the pattern, which may be a secret.
  if (!compiled) call.fail("the pattern is not valid");
  call.allowance.take_steps(compiled->cost);
  if (!compiled->regex) call.fail("the pattern is above the limit of 100,000 instructions");
  if (kept.size() == kPatternsKept) kept.clear();
  return kept[std::string(call.text(0))] = *compiled;
}

bool search_from(const Call& call, const CompiledPattern& pattern, std::string_view text, std::size_t start,
                 std::vector<re2::StringPiece>& groups) {
  call.allowance.take_steps(1 + pattern.cost * (text.size() - start + 1) * (1 + groups.size() / 16) / 256);
  return pattern.regex->Match(re2::StringPiece(text.data(), text.size()), start, text.size(), RE2::UNANCHORED,
                              groups.data(), static_cast<int>(groups.size()));
}

Value regex_match(const Call& call) {
  std::vector<re2::StringPiece> no_groups;
  return Value(search_from(call, pattern_argument(call), call.text(1), 0, no_groups));
}

/// Writes a replacement, in which $1, ${1}, $name and ${name} stand for groups and $$ for a dollar.
void expand_groups(Writer& out, std::string_view rest, const RE2& regex, const std::vector<re2::StringPiece>& groups) {
  for (std::size_t at = rest.find('$'); at != std::string_view::npos; at = rest.find('$')) {
    out << rest.substr(0, at);
    rest.remove_prefix(at + 1);
    const std::size_t brace = rest.starts_with('{') ? 1 : 0;
    std::size_t end = brace;
    while (end < rest.size() && is_word_letter(rest[end])) ++end;
    out.allowance().take_reading(rest.substr(0, end));
    if (end == brace || (brace == 1 && !rest.substr(end).starts_with('}'))) {
      out << '$';
      if (rest.starts_with('$')) rest.remove_prefix(1);
      continue;
    }
    const std::string name(rest.substr(brace, end - brace));
    rest.remove_prefix(end + brace);
    const auto named = regex.NamedCapturingGroups().find(name);
    const auto index = named != regex.NamedCapturingGroups().end() ? named->second : read_integer(name, 10);
    if (index && *index < std::ssize(groups)) out << std::string_view(groups[*index].data(), groups[*index].size());
  }
  out << rest;
}

Value regex_replace(const Call& call, std::string_view replacement, std::string_view text) {
  const CompiledPattern pattern = pattern_argument(call);
  call.allowance.take_steps(pattern.regex->NumberOfCapturingGroups());
  std::vector<re2::StringPiece> groups(1 + pattern.regex->NumberOfCapturingGroups());
  Writer out(call.allowance);
  std::size_t copied = 0;
  for (std::size_t start = 0; start <= text.size() && search_from(call, pattern, text, start, groups);) {
    const auto first = static_cast<std::size_t>(groups[0].data() - text.data());
    const std::size_t end = first + groups[0].size();
    out << text.substr(copied, first - copied);
    // An empty match right after another match is not replaced.
    if (end > copied || first == 0) expand_groups(out, replacement, *pattern.regex, groups);
    copied = end;
    start = std::max(end, start + (start < text.size() ? first_letter(text.substr(start)).size : 1));
  }
  return Value((out << text.substr(copied)).take());
}

}  // namespace

std::vector<Function> text_functions() {
  return {
      {"toLower", 1, 1, change_case<LetterCase::Lower>},
      {"toUpper", 1, 1, change_case<LetterCase::Upper>},
      {"toTitle", 1, 1, change_case<LetterCase::Title>},
      {"trim", 2, 2, trim_letters},
      {"trimSpace", 1, 1, trim_space},
      {"trimPrefix", 2, 2, trim_prefix},
      {"trimSuffix", 2, 2, trim_suffix},
      {"split", 2, 2, split_trimmed},
      {"splitToMap", 3, 3, split_to_map},
      {"join", 2, 2, join_list},
      {"replaceAll", 3, 3, replace_all},
      {"indent", 2, 2, [](const Call& c) { return Value(indented(c, false)); }},
      {"regexMatch", 2, 2, regex_match},
      {"regexReplaceAll", 3, 3, [](const Call& c) { return regex_replace(c, c.text(1), c.text(2)); }},
      {"sprig_lower", 1, 1, change_case<LetterCase::Lower>},
      {"sprig_upper", 1, 1, change_case<LetterCase::Upper>},
      {"sprig_title", 1, 1, change_case<LetterCase::Title>},
      {"sprig_trim", 1, 1, trim_space},
      {"sprig_trimAll", 2, 2, trim_letters},
      {"sprig_trimPrefix", 2, 2, trim_prefix},
      {"sprig_trimSuffix", 2, 2, trim_suffix},
      {"sprig_splitList", 2, 2, [](const Call& c) { return Value(split_at(c.allowance, c.text(1), c.text(0))); }},
      {"sprig_join", 2, 2, join_list},
      {"sprig_replace", 3, 3, replace_all},
      {"sprig_repeat", 2, 2, repeat_text},
      {"sprig_indent", 2, 2, [](const Call& c) { return Value(indented(c, true)); }},
      {"sprig_nindent", 2, 2, [](const Call& c) { return Value('\n' + indented(c, true)); }},
      {"sprig_quote", 0, kAnyNumber, quote_each<'"'>},
      {"sprig_squote", 0, kAnyNumber, quote_each<'\''>},
      {"sprig_toString", 1, 1, [](const Call& c) { return Value(printed(c.allowance, c[0])); }},
      {"sprig_contains", 2, 2,
       [](const Call& c) { return Value(find_text(c.text(1), c.text(0)) != std::string_view::npos); }},
      {"sprig_hasPrefix", 2, 2, [](const Call& c) { return Value(c.text(1).starts_with(c.text(0))); }},
      {"sprig_hasSuffix", 2, 2, [](const Call& c) { return Value(c.text(1).ends_with(c.text(0))); }},
      {"sprig_regexMatch", 2, 2, regex_match},
      {"sprig_regexReplaceAll", 3, 3, [](const Call& c) { return regex_replace(c, c.text(2), c.text(1)); }},
  };
}

}  // namespace berth::templates
