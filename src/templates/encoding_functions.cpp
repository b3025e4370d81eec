// JSON, YAML, Base64 and hashes.

#include <nlohmann/json.hpp>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "model/text.h"
#include "templates/functions.h"
#include "templates/letters.h"
#include "templates/print.h"

namespace berth::templates {
namespace {

/// As in Go, every number becomes a float.
Value from_json(Allowance& allowance, const nlohmann::json& json, std::size_t depth) {
  if (json.is_boolean()) return Value(json.get<bool>());
  if (json.is_number()) return Value(json.get<double>());
  if (json.is_string()) return Value(json.get<std::string>());
  if (json.is_null()) return {};
  if (depth == kMostDepth) too_deep();
  if (json.is_array()) {
    List list;
    for (const auto& element : json) append(allowance, list, from_json(allowance, element, depth + 1));
    return Value(std::move(list));
  }
  Object object;
  for (auto each = json.begin(); each != json.end(); ++each)
    put(allowance, object.entries, each.key(), from_json(allowance, *each, depth + 1));
  return Value(std::move(object));
}

Value parse_json(const Call& call) {
  constexpr std::size_t kGrowthWhenParsed = 16;
  if (call.text(0).empty()) return Value(Object());
  call.allowance.take_bytes(call.text(0).size(), kGrowthWhenParsed);
  const auto json = nlohmann::json::parse(call.text(0), nullptr, false);
  if (json.is_discarded()) call.fail("the text is not valid JSON");
  return from_json(call.allowance, json, 0);
}

struct JsonWriter {
  Writer out;
  bool pretty;
  bool escapes_html;

  void string(std::string_view text) {
    constexpr std::string_view kNamed = "\"\\\b\f\n\r\t";
    out << '"';
    while (!text.empty()) {
      const Letter letter = first_letter(text);
      const std::uint32_t code = letter.code;
      const bool html = escapes_html && (code == '<' || code == '>' || code == '&');
      if (const auto at = kNamed.find(text[0]); at != std::string_view::npos)
        out << '\\' << "\"\\bfnrt"[at];
      else if (html || code < ' ' || code == 0x2028 || code == 0x2029 || !letter.is_valid())
        out << fmt::format("\\u{:04x}", code);
      else
        out << text.substr(0, letter.size);
      text.remove_prefix(letter.size);
    }
    out << '"';
  }

  void real(double number) {
    if (!std::isfinite(number)) fault("JSON cannot hold a number that is not finite");
    std::string digits = shortest_float(number, -6, 20);
    if (const auto at = digits.find("e-0"); at != std::string::npos) digits.erase(at + 2, 1);
    out << digits;
  }

  void new_line(std::size_t depth) {
    if (pretty) (out << '\n').repeat(' ', 2 * depth);
  }

  void write(const Value& value, std::size_t depth) {
    out.allowance().take_steps(1);
    // An item of a Nomad variable is written as its text, and other records as their fields.
    if (value.string() || (value.text() && value.object()->entries.contains("Value"))) return string(*value.text());
    if (value.real()) return real(*value.real());
    if (!value.list() && !value.object()) {
      out << (value.is_nil() ? "null" : printed(out.allowance(), value));
      return;
    }
    std::string_view separator;
    const auto start_member = [&] {
      out << std::exchange(separator, ",");
      new_line(depth + 1);
    };
    out << (value.list() ? '[' : '{');
    if (value.list()) {
      for (const Value& element : *value.list()) {
        start_member();
        write(element, depth + 1);
      }
    } else {
      for (const auto& [key, member] : members(out.allowance(), *value.object())) {
        start_member();
        string(key);
        out << (pretty ? ": " : ":");
        write(member, depth + 1);
      }
    }
    if (!separator.empty()) new_line(depth);
    out << (value.list() ? ']' : '}');
  }
};

template <bool kPretty, bool kEscapesHtml>
Value to_json(const Call& call) {
  JsonWriter writer{Writer(call.allowance), kPretty, kEscapesHtml};
  writer.write(call[0], 0);
  return Value(writer.out.take());
}

/// Whether YAML 1.1 might read it as a boolean, null, number or time.
bool looks_like_another_type(std::string_view text) {
  const std::string small = lower(text);
  for (const std::string_view word :
       {"", "~", "null", "true", "false", "yes", "no", "y", "n", "on", "off", ".inf", "-.inf", "+.inf", ".nan"})
    if (small == word) return true;
  std::string digits = small;
  std::erase(digits, '_');
  const bool time = is_digit(text[0]) && digits.find_first_not_of("0123456789:") == std::string::npos;
  const bool date = text.size() >= 8 && text[4] == '-' && read_integer(text.substr(0, 4), 10) && is_digit(text[5]);
  return time || date || read_integer(digits, 0) || read_float(digits);
}

void write_yaml_string(Writer& out, std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  bool needs_escapes = false;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(first_letter(rest).size))
    needs_escapes = needs_escapes || !is_printable(first_letter(rest).code);
  if (needs_escapes || looks_like_another_type(text)) return write_quoted(out, text);
  const bool starts_oddly = text.find_first_of(" #,[]{}&*!|>'\"%@`") == 0 || text.starts_with("---") ||
                            text.starts_with("...") ||
                            (text.find_first_of("-?") == 0 && (text.size() == 1 || text[1] == ' '));
  if (!starts_oddly && !has(": ") && !has(" #") && !text.ends_with(' ') && !text.ends_with(':')) {
    out << text;
    return;
  }
  out << '\'';
  for (const char c : text) out.repeat(c, c == '\'' ? 2 : 1);
  out << '\'';
}

/// The first line goes where the writer stands, and the others are indented.
void write_yaml(Writer& out, const Value& value, std::size_t indent) {
  out.allowance().take_steps(1);
  const auto new_line = [&](std::size_t spaces) { (out << '\n').repeat(' ', spaces); };
  bool started = false;
  if (value.text()) {
    write_yaml_string(out, *value.text());
  } else if (value.list() && value.is_true()) {
    for (const Value& element : *value.list()) {
      if (std::exchange(started, true)) new_line(indent);
      write_yaml(out << "- ", element, indent + 2);
    }
  } else if (value.object() && !value.object()->entries.empty()) {
    for (const auto& [key, member] : members(out.allowance(), *value.object())) {
      if (std::exchange(started, true)) new_line(indent);
      write_yaml_string(out, value.map() ? std::string(key) : lower(key));
      out << ':';
      const std::size_t inner = member.list() ? indent : indent + 2;
      if ((member.list() || member.object()) && member.is_true() && !member.text())
        new_line(inner);
      else
        out << ' ';
      write_yaml(out, member, inner);
    }
  } else {
    out << (value.is_nil() ? "null" : value.object() ? "{}" : printed(out.allowance(), value));
  }
}

Value to_yaml(const Call& call) {
  Writer out(call.allowance);
  write_yaml(out, call[0], 0);
  return Value(out.take());
}

constexpr std::string_view base64_alphabet(bool for_url) {
  return for_url ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
                 : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
}

template <bool kForUrl>
Value encode_base64(const Call& call) {
  Writer out(call.allowance);
  const std::string_view text = call.text(0);
  for (std::size_t at = 0; at < text.size(); at += 3) {
    const std::string_view group = text.substr(at, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i) bits = bits << 8 | (i < group.size() ? group[i] & 0xFF : 0);
    for (std::size_t i = 0; i < 4; ++i)
      out << (i <= group.size() ? base64_alphabet(kForUrl)[bits >> (18 - 6 * i) & 63] : '=');
  }
  return Value(out.take());
}

template <bool kForUrl>
Value decode_base64(const Call& call) {
  Writer out(call.allowance);
  std::uint32_t bits = 0;
  std::size_t digits = 0;
  std::size_t padding = 0;
  for (const char c : call.text(0)) {
    if (c == '=') ++padding;
    if (c == '=' || c == '\r' || c == '\n') continue;
    const std::size_t digit = base64_alphabet(kForUrl).find(c);
    if (digit == std::string_view::npos || padding > 0) call.fail("the text is not valid Base64");
    bits = bits << 6 | static_cast<std::uint32_t>(digit);
    if (const std::size_t place = digits++ % 4; place > 0) out << static_cast<char>(bits >> (6 - 2 * place));
  }
  if (padding > 2 || (digits + padding) % 4 != 0) call.fail("the text is not valid Base64");
  return Value(out.take());
}

std::string digest_hex(std::string_view text, const EVP_MD* algorithm) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  if (EVP_Digest(text.data(), text.size(), digest.data(), &size, algorithm, nullptr) != 1)
    fault("this machine's OpenSSL does not offer the hash");
  std::string hex;
  for (const unsigned char byte : std::span(digest).first(size)) hex += fmt::format("{:02x}", byte);
  return hex;
}

Value hash_sha256(const Call& call) { return make_text(call.allowance, sha256_hex(call.text(0))); }

}  // namespace

std::string sha256_hex(std::string_view text) { return digest_hex(text, EVP_sha256()); }

std::vector<Function> encoding_functions() {
  return {
      {"parseJSON", 1, 1, parse_json},
      {"toJSON", 1, 1, to_json<false, true>},
      {"toJSONPretty", 1, 1, to_json<true, true>},
      {"toUnescapedJSON", 1, 1, to_json<false, false>},
      {"toUnescapedJSONPretty", 1, 1, to_json<true, false>},
      {"toYAML", 1, 1, to_yaml},
      {"base64Encode", 1, 1, encode_base64<false>},
      {"base64Decode", 1, 1, decode_base64<false>},
      {"base64URLEncode", 1, 1, encode_base64<true>},
      {"base64URLDecode", 1, 1, decode_base64<true>},
      {"sha256Hex", 1, 1, hash_sha256},
      {"md5sum", 1, 1, [](const Call& c) { return make_text(c.allowance, digest_hex(c.text(0), EVP_md5())); }},
      {"sprig_fromJson", 1, 1, parse_json},
      {"sprig_toJson", 1, 1, to_json<false, true>},
      {"sprig_toPrettyJson", 1, 1, to_json<true, true>},
      {"sprig_toRawJson", 1, 1, to_json<false, false>},
      {"sprig_b64enc", 1, 1, encode_base64<false>},
      {"sprig_b64dec", 1, 1, decode_base64<false>},
      {"sprig_sha256sum", 1, 1, hash_sha256},
  };
}

}  // namespace berth::templates
