#include "formats/spec/write_changes.h"

#include <map>

#include "formats/spec/write.h"

namespace berth {
namespace {

/// The value before and after, by dotted key.
using Sides = std::map<std::string, std::array<Json, 2>>;

void flatten_into(const Json& map, const std::string& prefix, std::size_t side, Sides& sides) {
  for (const auto& member : map.items()) {
    if (member.value().is_object()) {
      flatten_into(member.value(), prefix + member.key() + '.', side, sides);
    } else {
      sides[prefix + member.key()][side] = member.value();
    }
  }
}

}  // namespace

Json write_changes(const Spec& before, const Spec& after) {
  Sides sides;
  flatten_into(write_spec(before), "", 0, sides);
  flatten_into(write_spec(after), "", 1, sides);
  // A change of scale shows both numbers, even where one is the default.
  sides["replicas"] = {before.replicas, after.replicas};
  Json changes = Json::array();
  for (const auto& [key, values] : sides) {
    if (values[0] != values[1]) changes.push_back({{"key", key}, {"from", values[0]}, {"to", values[1]}});
  }
  return changes;
}

}  // namespace berth
