#include <simdjson.h>

#include "formats/document/parsers.h"
#include "formats/json.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

namespace ondemand = simdjson::ondemand;

class JsonWalker {
 public:
  JsonWalker(DocumentBuilder& builder, const char* start) : builder_(builder), start_(start) {}

  void walk(ondemand::value value) {
    const std::string_view token = value.raw_json_token();
    const std::size_t offset = token.data() - start_;
    switch (value.type().value()) {
      case ondemand::json_type::object: return walk_object(value, offset);
      case ondemand::json_type::array:
        builder_.open(Value::Type::List, offset);
        for (auto item : value.get_array()) walk(item.value());
        return builder_.close();
      case ondemand::json_type::string: return builder_.quoted(value.get_string().value(), offset);
      case ondemand::json_type::null:
        if (trim(token) != "null") throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
        return builder_.scalar("", offset, Value::Type::Null);
      case ondemand::json_type::boolean: return builder_.scalar(value.get_bool().value() ? "true" : "false", offset);
      case ondemand::json_type::number:
        std::ignore = value.get_double().value();  // Checks it. What is kept is the text.
        return builder_.scalar(trim(token), offset);
    }
  }

 private:
  void walk_object(ondemand::value value, std::size_t offset) {
    builder_.open(Value::Type::Map, offset);
    for (ondemand::field member : value.get_object()) {
      const std::size_t key_offset = member.key().raw() - 1 - start_;
      builder_.key(member.unescaped_key().value(), key_offset);
      walk(member.value());
    }
    builder_.close();
  }

  DocumentBuilder& builder_;
  const char* start_;
};

/// simdjson takes six times the size of the text before it gives the first value, so a large file is counted first.
void check_limits(std::string_view text) {
  std::size_t values = 0;
  std::size_t depth = 0;
  bool expected = true;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (static_cast<unsigned char>(c) <= ' ') continue;
    if (c == ']' || c == '}') {
      if (depth > 0) --depth;
    } else if (expected) {
      DocumentBuilder::check_values(++values, i);
    }
    if (c == '[' || c == '{') DocumentBuilder::check_depth(++depth, i);
    expected = c == ',' || c == '[' || c == '{';
    if (c != '"') continue;
    for (++i; i < text.size() && text[i] != '"'; ++i) {
      if (text[i] == '\\') ++i;
    }
  }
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
  if (document.source().size() > 2 * limits::kValues) check_limits(document.source());
  try {
    const simdjson::padded_string padded(document.source());
    ondemand::parser parser;
    ondemand::document root = parser.iterate(padded);
    JsonWalker(builder, padded.data()).walk(root.get_value());
    if (root.current_location().error() == simdjson::OUT_OF_BOUNDS) return;
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) DocumentBuilder::refuse(0, "there is not enough memory to read this file");
  }
  refuse_syntax(document);
}

bool is_json(std::string_view text) { return Json::accept(text); }
bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

}  // namespace berth
