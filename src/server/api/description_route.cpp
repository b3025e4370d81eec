#include <boost/algorithm/string/replace.hpp>

#include "server/api/route.h"
#include "server/assets.h"

namespace berth {
namespace {

/// The form of a deployment is described once, for editors, and joined to the routes here.
Reply get_description(Call& /*call*/) {
  const Json schema = parse_or_discard(boost::algorithm::replace_all_copy(std::string(assets::deployment_schema()),
                                                                          "#/$defs/", "#/components/schemas/"));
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
