#include "formats/compose/variables.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "model/text.h"

namespace berth::compose {
namespace {

constexpr int kDeepestReference = 64;

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes the text before `end`, which may be past the text, and returns it.
std::string_view take_up_to(std::string_view& text, std::size_t end) {
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(taken.size());
  return taken;
}

std::string take_variable_name(std::string_view& text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_of_name = [&](char c) {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  if (text.empty() || is_digit(text.front())) return "";
  return std::string(take_up_to(text, std::ranges::find_if_not(text, is_of_name) - text.begin()));
}

/// The position of the brace that closes one that is already open.
std::size_t closing_brace(std::string_view text) {
  int open = 1;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '{') ++open;
    if (text[i] == '}' && --open == 0) return i;
  }
  hcl::fault(0, "a ${{ is not closed; write $$ for a dollar sign");
}

std::string interpolate(const Interpolator& with, std::string_view text, int depth);

/// For what stands between the braces, such as `NAME:-default`.
std::string value_of_reference(const Interpolator& with, std::string_view reference, int depth) {
  std::string_view rest = reference;
  const std::string name = take_variable_name(rest);
  const std::optional<std::string> value = name.empty() ? std::nullopt : with.value_of(name);
  if (!name.empty() && rest.empty()) {
    if (!value) with.on_unset(name);
    return value.value_or("");
  }
  const bool is_set = consume(rest, ":") ? !value.value_or("").empty() : value.has_value();
  if (!name.empty() && consume(rest, "-")) return is_set ? *value : interpolate(with, rest, depth + 1);
  if (!name.empty() && consume(rest, "+")) return is_set ? interpolate(with, rest, depth + 1) : "";
  if (name.empty() || !consume(rest, "?"))
    hcl::fault(0, "{} is not a variable, with or without a default; write $$ for a dollar sign", quote(reference));
  if (is_set) return *value;
  hcl::fault(0, "needs the variable {}{}{}", name, rest.empty() ? "" : ": ",
             printable(interpolate(with, rest, depth + 1)));
}

std::string interpolate(const Interpolator& with, std::string_view text, int depth) {
  if (depth > kDeepestReference) hcl::too_deep(0);
  with.allowance.take_bytes(text.size());
  std::string result(take_up_to(text, text.find('$')));
  while (consume(text, "$")) {
    std::string value = "$";
    if (consume(text, "{")) {
      value = value_of_reference(with, take_up_to(text, closing_brace(text)), depth);
      text.remove_prefix(1);
    } else if (!consume(text, "$")) {
      if (const std::string name = take_variable_name(text); !name.empty())
        value = value_of_reference(with, name, depth);
    }
    with.allowance.take_steps(1);
    with.allowance.take_bytes(value.size());
    result.append(value).append(take_up_to(text, text.find('$')));
  }
  return result;
}

/// What an escape in double quotes stands for, before interpolation.
std::string unescaped(char letter) {
  switch (letter) {
    case 'n': return "\n";
    case 'r': return "\r";
    case 't': return "\t";
    case '$': return "$$";
    case '\\': return "\\";
    default: return {'\\', letter};
  }
}

/// Takes a value that starts with a quote, and may have several lines.
std::string take_quoted(std::string_view& text) {
  const char mark = take_up_to(text, 1).front();
  std::string value;
  while (!text.empty()) {
    const char letter = take_up_to(text, 1).front();
    if (letter == mark) return value;
    if (letter == '\r' && text.starts_with('\n')) continue;
    if (letter != '\\' || text.empty()) {
      value += letter;
    } else if (const char next = take_up_to(text, 1).front(); next == mark) {
      value += mark;
    } else {
      value += mark == '"' ? unescaped(next) : std::string{letter, next};
    }
  }
  hcl::fault(0, "a quote is not closed");
}

std::string take_value(std::string_view& text, const Interpolator& with, bool is_raw) {
  if (is_raw) return std::string(take_up_to(text, text.find_first_of("\r\n")));
  const std::string_view line = text.substr(0, text.find('\n'));
  take_up_to(text, text.find_first_not_of(" \t"));
  if (text.starts_with('\'')) return take_quoted(text);
  if (text.starts_with('"')) return with(take_quoted(text));
  take_up_to(text, text.find('\n'));
  return with(trim(line.substr(0, line.find(" #"))));
}

void take_entry(std::string_view& text, const Interpolator& with, bool is_raw, Variables& variables) {
  static const RE2 kName(R"([\w.\[\]-]+)");
  if (text.starts_with('#')) return void(take_up_to(text, text.find('\n')));
  consume(text, "export ");
  const std::string name(trim(take_up_to(text, text.find_first_of("=:\n"))));
  // The line is not shown, since it may be part of a secret.
  if (!RE2::FullMatch(name, kName)) hcl::fault(0, "write NAME=VALUE");
  if (consume(text, "=") || consume(text, ":")) {
    variables[name] = take_value(text, with, is_raw);
  } else if (const std::optional<std::string> inherited = with.value_of(name)) {
    variables[name] = *inherited;
  }
}

}  // namespace

std::string Interpolator::operator()(std::string_view text) const { return interpolate(*this, text, 0); }

Variables parse_env_file(std::string_view text, const Interpolator& outer, bool is_raw) {
  Variables variables;
  const auto value_of = [&](const std::string& name) {
    const std::optional<std::string> value = outer.value_of(name);
    return value || !variables.contains(name) ? value : variables.at(name);
  };
  const Interpolator with{value_of, outer.on_unset, outer.allowance};
  outer.allowance.take_bytes(text.size());
  std::string_view rest = text;
  consume(rest, "\xEF\xBB\xBF");
  while (take_up_to(rest, rest.find_first_not_of(" \t\r\n")), !rest.empty()) {
    const std::string_view before = text.substr(0, text.size() - rest.size());
    try {
      outer.allowance.take_steps(1);
      take_entry(rest, with, is_raw, variables);
    } catch (hcl::Fault& fault) {
      fault.cause = fmt::format("line {}: {}", std::ranges::count(before, '\n') + 1, fault.cause);
      throw;
    }
  }
  return variables;
}

std::vector<std::string> split_command(std::string_view text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char open_quote = 0;
  while (!text.empty()) {
    char letter = take_up_to(text, 1).front();
    if (open_quote == 0 && std::string_view(" \t\r\n").find(letter) != std::string_view::npos) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (open_quote == 0 ? letter == '"' || letter == '\'' : letter == open_quote) {
      open_quote = open_quote == 0 ? letter : '\0';
      continue;
    }
    if (open_quote == 0 && std::string_view(";&|<>").find(letter) != std::string_view::npos)
      hcl::fault(0, "has {}, which only a shell understands; write it like [sh, -c, \"one && two\"]", letter);
    if (letter == '\\' && open_quote != '\'' && !text.empty()) letter = take_up_to(text, 1).front();
    words.back() += letter;
  }
  if (open_quote != 0) hcl::fault(0, "a quote is not closed");
  return words;
}

}  // namespace berth::compose
