#include "formats/keys/parse_names.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "formats/document/reader.h"
#include "model/file_names.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::size_t kLongestDnsName = 63;

bool is_lower_or_digit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

}  // namespace

Result<std::string> parse_image(std::string_view text) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("._-/:@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, allowed) && text.find("..") == std::string_view::npos)
    return std::string(text);
  return invalid("{} is not the name of an image; write it like nginx:1.27", quote(text));
}

Result<std::string> parse_image_with_references(std::string_view text) {
  static const RE2 kReference(R"(\$\{[\w.-]+\})");
  std::string fixed(text);
  RE2::GlobalReplace(&fixed, kReference, "x");
  return parse_image(fixed) ? std::string(text) : parse_image(text);
}

Result<std::string> parse_absolute_path(std::string_view text) {
  if (!text.starts_with('/') || has_control_character(text)) return invalid("{} is not an absolute path", quote(text));
  return std::string(text);
}

Result<std::string> parse_directory(std::string_view text) {
  if (is_relative_directory(text)) return check_name(text);
  return invalid("{} is not within the working directory; write it like cache or cache/images", quote(text));
}

Result<std::string> parse_plain_name(std::string_view text) {
  static const RE2 kName(R"([A-Za-z0-9][\w.-]*)");
  if (RE2::FullMatch({text.data(), text.size()}, kName)) return check_name(text);
  return invalid("{} is not a name; use letters and digits, with _ . or - among them", quote(text));
}

bool is_header(std::string_view name, std::string_view value) {
  static const RE2 kName("[A-Za-z0-9_-]+");
  return RE2::FullMatch({name.data(), name.size()}, kName) && !has_control_character(value);
}

Result<std::string> parse_dns_name(std::string_view text) {
  if (text.size() > kLongestDnsName) return invalid("{} is longer than the limit of 63 characters", quote(text));
  const bool safe = !text.empty() && is_lower_or_digit(text.front()) && is_lower_or_digit(text.back()) &&
                    std::ranges::all_of(text, [](char c) { return is_lower_or_digit(c) || c == '-'; });
  if (safe) return std::string(text);
  return invalid("{} is not DNS-safe; use lower-case letters, digits and hyphens between them", quote(text));
}

Result<std::string> parse_variable_name(std::string_view text) {
  const auto allowed = [](char c) { return is_lower_or_digit(c) || (c >= 'A' && c <= 'Z') || c == '_' || c == '-'; };
  if (!text.empty() && text.front() > '9' && std::ranges::all_of(text, allowed)) return check_name(text);
  return invalid("{} is not a variable's name; use letters, digits and underscores, as in DATABASE_URL", quote(text));
}

Result<std::string> parse_secret_name(std::string_view text) {
  static const RE2 kPath(R"([\w~-][\w.~-]*(/[\w~-][\w.~-]*)+)");
  if (text.find('/') == std::string_view::npos) return parse_variable_name(text);
  if (RE2::FullMatch({text.data(), text.size()}, kPath)) return check_name(text);
  return invalid("{} is not a secret's path; use letters, digits and _ . ~ -, as in db/password", quote(text));
}

}  // namespace berth
