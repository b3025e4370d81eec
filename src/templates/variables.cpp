// Files of KEY=VALUE lines. No message quotes a part of a line, since a broken line may be a part of a secret.

#include <algorithm>

#include "model/text.h"
#include "templates/allowance.h"
#include "templates/letters.h"
#include "templates/template.h"

namespace berth::templates {
namespace {

/// Takes what follows a backslash.
std::string take_json_escape(std::string_view& rest) {
  constexpr std::string_view kNamed = "\"\\/bfnrt";
  if (rest.empty()) fault("the value ends in the middle of an escape");
  const char kind = rest.front();
  rest.remove_prefix(1);
  if (const auto at = kNamed.find(kind); at != std::string_view::npos) return {"\"\\/\b\f\n\r\t"[at]};
  auto code = kind == 'u' ? take_digits(rest, 4, 16) : std::nullopt;
  if (code && *code >> 10 == 0xD800 >> 10 && rest.starts_with("\\u")) {
    rest.remove_prefix(2);
    const auto low = take_digits(rest, 4, 16);
    if (low && *low >> 10 == 0xDC00 >> 10) code = 0x10000 + ((*code & 0x3FF) << 10) + (*low & 0x3FF);
  }
  if (!code || !is_code_point(*code)) fault("the value has an escape that JSON does not allow");
  if (*code == 0) fault("a variable cannot hold the character U+0000");
  return encode_letter(*code);
}

/// Quoted and bare parts may follow one another. Outside quotes, # starts a comment.
std::string variable_value(std::string_view rest) {
  std::string value;
  std::size_t size_without_blanks = 0;
  char open_quote = 0;
  while (!rest.empty() && (open_quote != 0 || rest.front() != '#')) {
    const char next = rest.front();
    rest.remove_prefix(1);
    if (static_cast<unsigned char>(next) < ' ' && next != '\t') fault("the value has a control character");
    if (next == open_quote)
      open_quote = 0;
    else if (open_quote == 0 && (next == '"' || next == '\''))
      open_quote = next;
    else if (open_quote == '"' && next == '\\')
      value += take_json_escape(rest);
    else
      value += next;
    if (open_quote != 0 || (next != ' ' && next != '\t')) size_without_blanks = value.size();
  }
  if (open_quote != 0) fault("the value has no closing {}", open_quote);
  value.resize(size_without_blanks);
  return value;
}

std::string variable_name(std::string_view name) {
  if (name.starts_with("export ")) name = trim(name.substr(name.find(' ')));
  const auto allowed = [](char c) { return is_word_letter(c) || c == '.' || c == '/'; };
  if (name.empty() || !is_word_letter(name[0]) || is_digit(name[0]) || !std::ranges::all_of(name, allowed))
    fault("a name starts with a letter or _, and has only letters, digits, _, . and /");
  return std::string(name);
}

}  // namespace

Result<std::map<std::string, std::string>> parse_variables(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::map<std::string, std::string> variables;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1);
    const std::string_view line = trim(text.substr(0, end + 1));
    text.remove_prefix(end + 1);
    if (line.empty() || line.starts_with('#')) continue;
    try {
      const std::size_t equals = line.find('=');
      if (equals == std::string_view::npos) fault("expected NAME=VALUE");
      const std::string name = variable_name(trim(line.substr(0, equals)));
      variables[name] = variable_value(trim(line.substr(equals + 1)));
    } catch (const Fault& error) {
      return invalid("line {}: {}", number, error.cause);
    }
  }
  return variables;
}

}  // namespace berth::templates
