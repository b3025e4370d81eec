#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <cctype>

#include "formats/base64.h"
#include "formats/document/parsers.h"
#include "formats/document/source.h"
#include "formats/hcl/functions.h"
#include "formats/json.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

/// The charge for starting a parser, a digest or the random source.
constexpr std::size_t kStepsToSetUp = 50;

template <const EVP_MD* (*Algorithm)()>
Datum digest(Arguments a, Context& context) {
  context.allowance.take_steps(kStepsToSetUp);
  const std::string text = a[0].text();
  std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
  unsigned size = 0;
  if (EVP_Digest(text.data(), text.size(), sum.data(), &size, Algorithm(), nullptr) != 1)
    fault(0, "this system's OpenSSL lacks that digest");
  return fmt::format("{:02x}", fmt::join(sum.begin(), sum.begin() + size, ""));
}

/// A parsed file keeps scalars as text, so a scalar's type is told from how it was written.
Datum typed(const Value& value, Allowance& allowance) {
  allowance.take_steps(1);
  allowance.take_bytes(value.key.size() + value.text.size());
  Datum::List items;
  Datum::Map members;
  for (const Value& child : value.children()) {
    if (value.is_list()) items.push_back(typed(child, allowance));
    if (value.is_map()) members.emplace(child.key, typed(child, allowance));
  }
  if (value.is_list()) return items;
  if (value.is_map()) return members;
  if (!value) return {};
  Datum text = std::string(value.text);
  if (value.quoted) return text;
  // As in YAML 1.1, which Nomad follows.
  const std::string word = lower(value.text.substr(0, 6));
  if (word == "true" || word == "yes" || word == "y" || word == "on") return Datum::boolean(true);
  if (word == "false" || word == "no" || word == "n" || word == "off") return Datum::boolean(false);
  return to_number(value.text) ? Datum::number(text.as_number()) : text;
}

Datum decoded(std::string text, Format format, Context& context) {
  context.allowance.take_steps(10 * kStepsToSetUp + text.size());
  bool past_limit = false;
  const auto document = parse_noting_limit({"the text", std::move(text), format}, past_limit);
  if (!document) throw Fault{0, document.error().message, past_limit};
  if (!document->duplicates().empty()) fault(0, "the key {} is given twice", quote(document->duplicates().front().key));
  if (document->roots().empty()) return {};
  return typed(document->roots().front(), context.allowance);
}

Datum from_json(Arguments a, Context& context) {
  // Wrapped in a list, since `parse` does not take a scalar as the root.
  const Datum list = decoded(fmt::format("[{}]", a[0].text()), Format::JSON, context);
  if (list.items().size() != 1) fault(0, "jsondecode: expected one value");
  return list.items().front();
}

/// With every text in quotes, as Nomad writes it.
void yaml_onto(std::string& out, const Datum& value, std::size_t indent, Allowance& allowance) {
  const bool nests = value.values() > 1;
  if (!nests) {
    out += value.type() == Datum::Type::Text ? dump(value.text()) : value.to_json();
    out += '\n';
    return;
  }
  const auto start_line = [&] {
    allowance.take_bytes(indent);
    if (out.ends_with('\n')) out.append(indent, ' ');
  };
  if (value.is_list()) {
    for (const Datum& item : value.items()) {
      start_line();
      yaml_onto(out += "- ", item, indent + 2, allowance);
    }
    return;
  }
  for (const auto& [key, member] : value.members()) {
    start_line();
    out.append(dump(key)).append(member.values() > 1 ? ":\n" : ": ");
    yaml_onto(out, member, member.is_map() ? indent + 2 : indent, allowance);
  }
}

Datum url_encoded(Arguments a, Context& context) {
  context.allowance.take_bytes(8 * a[0].bytes());
  std::string out;
  for (const char c : a[0].text()) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_' || c == '.' || c == '~' || c == ' ') {
      out += c == ' ' ? '+' : c;
    } else {
      out += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return out;
}

Datum from_base64_text(Arguments a, Context& /*context*/) {
  std::string text = from_base64(a[0].text());
  if ((text.empty() && a[0].bytes() > 0) || !is_utf8(text)) fault(0, "base64decode: this is not text in base64");
  return text;
}

}  // namespace

Functions encoding_functions() {
  return {
      {"md5", {1, 1, digest<EVP_md5>}},
      {"sha1", {1, 1, digest<EVP_sha1>}},
      {"sha256", {1, 1, digest<EVP_sha256>}},
      {"sha512", {1, 1, digest<EVP_sha512>}},
      {"urlencode", {1, 1, url_encoded}},
      {"base64decode", {1, 1, from_base64_text}},
      {"base64encode", {1, 1, [](Arguments a, Context&) -> Datum { return to_base64(a[0].text()); }}},
      {"jsondecode", {1, 1, from_json}},
      {"jsonencode", {1, 1, [](Arguments a, Context& context) -> Datum { return context.charged_json(a[0]); }}},
      {"yamldecode", {1, 1, [](Arguments a, Context& context) { return decoded(a[0].text(), Format::YAML, context); }}},
      {"yamlencode",
       {1, 1,
        [](Arguments a, Context& context) -> Datum {
          context.allowance.take_bytes(8 * a[0].bytes());
          context.allowance.take_steps(4 * a[0].values());
          std::string out;
          yaml_onto(out, a[0], 0, context.allowance);
          return out;
        }}},
      {"uuidv4",
       {0, 0,
        [](Arguments, Context& context) -> Datum {
          context.allowance.take_steps(kStepsToSetUp);
          return to_string(boost::uuids::random_generator()());
        }}},
  };
}

}  // namespace berth::hcl
