#include "formats/spec/deployment_schema.h"

#include "formats/helyos/spellings.h"
#include "formats/keys/syntax.h"

namespace berth {

Json deployment_schema(std::string_view reference_prefix) {
  keys::Definitions definitions(reference_prefix);
  const Json one = keys::Nested<helyos::deployment_keys>::schema(definitions);
  const Json list{{"type", "array"}, {"items", one}, {"minItems", 1}};
  return {{"$schema", "http://json-schema.org/draft-07/schema#"},
          {"title", "Berth deployments"},
          {"description", "One deployment, or a list of them."},
          {"anyOf", Json::array({one, list})},
          {"$defs", definitions.parts()}};
}

}  // namespace berth
