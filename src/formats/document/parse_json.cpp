#include <simdjson.h>

#include <array>

#include "formats/document/parsers.h"
#include "formats/json.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

namespace ondemand = simdjson::ondemand;

/// Far more than any list of nodes, deployments or pods that is within the other limits.
constexpr std::size_t kMostEntries = 3'000'000;

class JsonWalker {
 public:
  /// `start` is that of the text that simdjson reads, which is `source` or a copy of it.
  JsonWalker(DocumentBuilder& builder, std::string_view source, const char* start)
      : builder_(builder), source_(source), start_(start) {}

  void walk(ondemand::value value) {
    const std::string_view token = value.raw_json_token();
    const std::size_t offset = token.data() - start_;
    switch (value.type().value()) {
      case ondemand::json_type::object: return walk_object(value, offset);
      case ondemand::json_type::array:
        builder_.open(Value::Type::List, offset);
        for (auto item : value.get_array()) walk(item.value());
        return builder_.close();
      case ondemand::json_type::string:
        return builder_.quoted(in_source(value.get_string().value(), offset + 1), offset);
      case ondemand::json_type::null:
        if (trim(token) != "null") throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
        return builder_.scalar("", offset, Value::Type::Null);
      case ondemand::json_type::boolean: return builder_.scalar(value.get_bool().value() ? "true" : "false", offset);
      case ondemand::json_type::number:
        std::ignore = value.get_double().value();  // Checks it. What is kept is the text.
        return builder_.scalar(in_source(trim(token), offset), offset);
    }
  }

 private:
  /// The same text in the source, which the builder need not copy, unless it is written there with escapes.
  [[nodiscard]] std::string_view in_source(std::string_view text, std::size_t offset) const {
    const std::string_view written = source_.substr(offset, text.size());
    return written == text ? written : text;
  }

  void walk_object(ondemand::value value, std::size_t offset) {
    builder_.open(Value::Type::Map, offset);
    for (ondemand::field member : value.get_object()) {
      const std::size_t key_offset = member.key().raw() - 1 - start_;
      builder_.key(in_source(member.unescaped_key().value(), key_offset + 1), key_offset);
      walk(member.value());
    }
    builder_.close();
  }

  DocumentBuilder& builder_;
  std::string_view source_;
  const char* start_;
};

/// simdjson takes six times the size of the text before it gives the first value, so a large file is counted first.
void check_limits(std::string_view text) {
  std::size_t values = 0;
  std::size_t depth = 0;
  // The commas so far in each list or map that is open.
  std::array<std::size_t, limits::kDepth + 1> commas{};
  std::size_t surplus_entry = 0;
  bool expected = true;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (static_cast<unsigned char>(c) <= ' ') continue;
    if (c == ']' || c == '}') {
      if (depth > 0) --depth;
    } else if (expected) {
      DocumentBuilder::check_values(++values, i);
    }
    if (c == '[' || c == '{') {
      DocumentBuilder::check_depth(++depth, i);
      commas[depth] = 0;
    }
    if (c == ',' && ++commas[depth] == kMostEntries) surplus_entry = i;
    expected = c == ',' || c == '[' || c == '{';
    if (c != '"') continue;
    const std::size_t start = i;
    for (++i; i < text.size() && text[i] != '"'; ++i) {
      if (text[i] == '\\') ++i;
      if (i - start > limits::kJsonStringBytes)
        DocumentBuilder::refuse_past_limit(start, "this string is longer than the limit of 16 MiB, or is never closed");
    }
  }
  if (surplus_entry > 0)
    DocumentBuilder::refuse_past_limit(surplus_entry, "more than the limit of 3,000,000 entries in one list or map");
}

/// simdjson is the fast reader, but says neither where a fault is nor what was expected there.
[[noreturn]] void refuse_syntax(const Document& document) {
  try {
    std::ignore = Json::parse(document.source(), [](int, Json::parse_event_t, Json&) { return false; });
  } catch (const Json::parse_error& error) {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(": ") + 2);
    DocumentBuilder::refuse(error.byte - 1, "not valid JSON: " + printable(cause.substr(0, 200)));
  } catch (const Json::exception&) {
    DocumentBuilder::refuse(0, "not valid JSON: a number is out of range");
  }
  DocumentBuilder::refuse(0, "expected a JSON object or list");
}

}  // namespace

void parse_json(Document& document) {
  DocumentBuilder builder(document);
  if (document.source().size() > limits::kJsonStringBytes) check_limits(document.source());
  try {
    const std::string& source = document.source();
    const bool has_padding = source.capacity() - source.size() >= simdjson::SIMDJSON_PADDING;
    const auto copy = has_padding ? simdjson::padded_string() : simdjson::padded_string(source);
    const char* start = has_padding ? source.data() : copy.data();
    ondemand::parser parser;
    ondemand::document root = parser.iterate(start, source.size(), source.size() + simdjson::SIMDJSON_PADDING);
    JsonWalker(builder, source, start).walk(root.get_value());
    if (root.current_location().error() == simdjson::OUT_OF_BOUNDS) return;
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
  }
  refuse_syntax(document);
}

bool is_json(std::string_view text) { return Json::accept(text); }
bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

}  // namespace berth
