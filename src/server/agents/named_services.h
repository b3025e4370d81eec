#pragma once

#include "model/service_names.h"
#include "server/agents/endpoints.h"

namespace berth {

/// Where the deployment's name leads now. Its address is 0 if there is no such service.
[[nodiscard]] NamedService named_service(const Cluster& cluster, const Sessions& sessions, const std::string& key);

}  // namespace berth
