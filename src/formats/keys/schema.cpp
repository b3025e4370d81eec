#include "formats/keys/schema.h"

namespace berth::keys {

Json Definitions::add(std::string_view name, Json part) {
  parts_[std::string(name)] = std::move(part);
  return {{"$ref", prefix_ + std::string(name)}};
}

Json json_literal(std::string_view text) { return Json::parse(text); }

Json describe_key(Json schema, std::string_view description, std::string_view examples_json,
                  const Json& default_value) {
  const bool is_empty = default_value.is_null() || default_value.is_structured() || default_value == Json("");
  const bool is_too_low = default_value.is_number() && schema.contains("minimum") && default_value < schema["minimum"];
  if (!is_empty && !is_too_low) schema["default"] = default_value;
  if (!examples_json.empty()) schema["examples"] = json_literal(examples_json);
  schema["description"] = description;
  return schema;
}

Json one_or_list(const Json& item, std::size_t most) {
  Json list{{"type", "array"}, {"items", item}};
  if (most > 0) list["maxItems"] = most;
  return {{"anyOf", Json::array({list, item})}};
}

}  // namespace berth::keys
