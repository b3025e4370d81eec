#include "formats/hcl/evaluator.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

Datum convert_object(const Datum& value, const Expression& shape) {
  std::ignore = value.members();
  Datum::Map members;
  for (std::size_t i = 0; i < shape.parts.size(); i += 2) {
    const std::string& key = shape.parts[i].text;
    if (!value.members().contains(key)) fault(0, "the key {} is missing", quote(key));
    members.emplace(key, convert(value[key], shape.parts[i + 1]));
  }
  return members;
}

Datum convert_collection(const Datum& value, const std::string& name, const Expression& inner) {
  if (name == "object" && inner.kind == Expression::Kind::Map) return convert_object(value, inner);
  if (name == "map") {
    Datum::Map members;
    for (const auto& [key, member] : value.members()) members.emplace(key, convert(member, inner));
    return members;
  }
  const bool tuple = name == "tuple" && inner.kind == Expression::Kind::List;
  if (!tuple && name != "list" && name != "set") fault(inner.offset, "{}(...) is not a type", printable(name));
  if (tuple && inner.parts.size() != value.items().size())
    fault(0, "expected {} items, not {}", inner.parts.size(), value.items().size());
  Datum::List items;
  for (const Datum& item : value.items()) items.push_back(convert(item, tuple ? inner.parts[items.size()] : inner));
  return name == "set" ? Datum::set(std::move(items)) : Datum(std::move(items));
}

}  // namespace

Datum convert(const Datum& value, const Expression& type) {
  const std::string& name = type.text;
  if (!value || name == "any") return value;
  if (type.kind == Expression::Kind::Call && type.parts.size() == 1)
    return convert_collection(value, name, type.parts.front()).at(value.offset());
  if (name == "string") return value.type() == Datum::Type::Text ? value : Datum(value.text()).at(value.offset());
  if (name == "number") return Datum::number(value.as_number()).at(value.offset());
  if (name == "bool") return Datum::boolean(value.as_bool()).at(value.offset());
  if ((name == "list" && value.is_list()) || (name == "map" && value.is_map())) return value;
  fault(type.offset, "not a type; write string, number, bool, list(...), set(...), map(...), object({{...}}) or any");
}

}  // namespace berth::hcl
