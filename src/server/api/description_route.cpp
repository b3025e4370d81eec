#include "formats/spec/deployment_schema.h"
#include "server/api/route.h"
#include "server/assets.h"

namespace berth {
namespace {

/// `api/openapi.json` refers to the parts of the deployment schema, which are added to it here.
Reply get_description(Call& /*call*/) {
  const Json schema = deployment_schema("#/components/schemas/");
  Json description = parse_or_discard(assets::openapi());
  description["info"]["version"] = BERTH_VERSION;
  description["components"]["schemas"].update(schema.at("$defs"));
  return json_response(description);
}

}  // namespace

void add_description_route(std::vector<Route>& routes) {
  routes.push_back({"GET", "openapi.json", {}, get_description});
}

}  // namespace berth
