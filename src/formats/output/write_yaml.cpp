// Written by hand because the event emitter of libfyaml 0.7 mangles lists of maps and trims quoted text.

#include "formats/output/write_yaml.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "model/names.h"
#include "model/text.h"

namespace berth {
namespace {

/// YAML allows a longer key only after a question mark.
constexpr std::size_t kLongestSimpleKey = 1000;

/// Whether every YAML reader takes the text for that same text when it has no quotes.
bool is_plain(const std::string& text) {
  constexpr auto kWords = names("true", "false", "yes", "no", "on", "off", "null", "y", "n");
  const auto harmless = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c == '/';
  };
  if (text.empty() || !std::ranges::all_of(text, harmless) || std::ranges::count(kWords, lower(text)) > 0) return false;
  if (std::isalpha(static_cast<unsigned char>(text.front())) != 0 || text.front() == '/') return true;
  return std::isdigit(static_cast<unsigned char>(text.front())) != 0 &&
         std::string_view("kmgts").find(text.back()) != std::string_view::npos;
}

/// A JSON string is a YAML one too, once the control characters that JSON leaves bare are escaped.
std::string text_of(const std::string& text) { return is_plain(text) ? text : printable(dump(text)); }

bool is_block(const Json& value) { return value.is_structured() && !value.empty(); }

/// Continues the last line of `out`, and starts any further line with `indent`.
void append(std::string& out, const Json& value, const std::string& indent) {
  if (!is_block(value)) {
    out += value.is_string() ? text_of(value.get<std::string>()) : dump(value);
    return;
  }
  const std::string deeper = indent + "  ";
  bool first = true;
  for (const auto& member : value.items()) {
    if (!std::exchange(first, false)) out += '\n' + indent;
    if (value.is_array()) {
      out += "- ";
    } else {
      const std::string key = text_of(member.key());
      out += key.size() <= kLongestSimpleKey ? key + ':' : fmt::format("? {}\n{}:", key, indent);
      out += is_block(member.value()) ? '\n' + deeper : " ";
    }
    append(out, member.value(), deeper);
  }
}

}  // namespace

std::string to_yaml(const Json& value) {
  std::string out;
  append(out, value, "");
  return out + '\n';
}

}  // namespace berth
