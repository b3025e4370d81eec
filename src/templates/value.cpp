#include "templates/value.h"

#include <algorithm>

namespace berth::templates {

Value::Value(List list) : depth_(1) {
  for (const Value& element : list) hold(element);
  data_ = std::make_shared<const List>(std::move(list));
}

Value::Value(Object object) : depth_(1) {
  for (const auto& [key, entry] : object.entries) hold(entry);
  data_ = std::make_shared<const Object>(std::move(object));
}

void Value::hold(const Value& child) {
  if (child.depth_ >= kMostDepth) too_deep();
  depth_ = std::max(depth_, static_cast<std::uint8_t>(child.depth_ + 1));
}

const Map* Value::map() const {
  const Object* held = object();
  const bool is_map = held && (held->kind == Object::Kind::Mapping || held->kind == Object::Kind::NomadVariable);
  return is_map ? &held->entries : nullptr;
}

const std::string* Value::text() const {
  const Object* held = object();
  return held && held->kind == Object::Kind::Record ? held->label.string() : string();
}

bool Value::is_true() const {
  if (boolean()) return *boolean();
  if (integer()) return *integer() != 0;
  if (real()) return *real() != 0;
  if (string()) return !string()->empty();
  if (list()) return !list()->empty();
  if (map()) return !map()->empty();
  return !is_nil();
}

std::string_view Value::type() const {
  if (boolean()) return "a boolean";
  if (integer()) return "an integer";
  if (real()) return "a float";
  if (string()) return "a string";
  if (list()) return "a list";
  if (map()) return "a map";
  return is_nil() ? "nil" : "a record";
}

Value make_text(Allowance& allowance, std::string_view text) {
  allowance.take_bytes(text.size());
  return Value(std::string(text));
}

Value make_record(Allowance& allowance, const std::vector<std::pair<std::string_view, Value>>& fields, Value label) {
  Object record{.kind = Object::Kind::Record, .label = std::move(label)};
  for (const auto& [name, value] : fields) {
    put(allowance, record.entries, name, value);
    record.order.push_back(name);
  }
  return Value(std::move(record));
}

void append(Allowance& allowance, List& list, Value value) {
  allowance.take_steps(1);
  allowance.take_bytes(sizeof(Value));
  list.push_back(std::move(value));
}

void put(Allowance& allowance, Map& map, std::string_view key, Value value) {
  allowance.take_steps(1);
  allowance.take_bytes(sizeof(Map::value_type) + key.size());
  map.insert_or_assign(std::string(key), std::move(value));
}

std::vector<std::pair<std::string_view, Value>> members(Allowance& allowance, const Object& object) {
  allowance.take_steps(object.entries.size());
  std::vector<std::pair<std::string_view, Value>> all;
  if (object.kind != Object::Kind::Record) return {object.entries.begin(), object.entries.end()};
  all.reserve(object.order.size());
  for (const std::string_view name : object.order) all.emplace_back(name, object.entries.find(name)->second);
  return all;
}

}  // namespace berth::templates
