#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/foreign/diagnostics.h"
#include "formats/foreign/rewriting.h"
#include "model/spec.h"

namespace berth {

/// The routes that Traefik's labels, or a service's tags, ask for. A router that needs more than a host, a path and TLS
/// gets a warning at `offset`, and no route: leaving out its password, say, would open it to all. A route's port is 0
/// unless the labels name one.
[[nodiscard]] std::vector<PublicRoute> routes_in_labels(const std::map<std::string, std::string>& labels,
                                                        Diagnostics& diagnostics, std::size_t offset);

/// As an item of a deployment's `routes`.
[[nodiscard]] Datum as_key_value(const PublicRoute& route);

}  // namespace berth
