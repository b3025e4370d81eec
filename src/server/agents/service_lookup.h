#pragma once

#include <set>

#include "model/inputs.h"
#include "server/agents/endpoints.h"

// What a template's `service` finds under a name, and where routes lead.
namespace berth {

/// The public routes of a project, or of all if that is empty, in order of host and path.
[[nodiscard]] std::vector<ServedRoute> look_up_routes(const Endpoints& endpoints, std::string_view project);

/// Every name that may lead to the deployment.
[[nodiscard]] std::vector<std::string> names_leading_to(const Spec& spec);

/// The answer to a key of the kind `Service` or `Services`. The keys of the deployments that it comes from are added to
/// `sources`.
[[nodiscard]] std::vector<ServiceAddress> look_up_service(const Endpoints& endpoints, const InputKey& key,
                                                          std::set<std::string>& sources);

}  // namespace berth
