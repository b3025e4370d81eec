#pragma once

#include <string>
#include <vector>

#include "model/ipv4.h"

namespace berth {

struct KernelRoute {
  Ipv4Range destination;
  std::string interface;
};

/// The main IPv4 routing table of this process's network namespace.
[[nodiscard]] std::vector<KernelRoute> kernel_routes();

/// Fails, naming the route, if one leads to part of the range. Default routes, and a route for just the range by the
/// loopback interface, which is Berth's own, do not count.
[[nodiscard]] Result<> check_no_route_to(Ipv4Range range, const std::vector<KernelRoute>& routes);

}  // namespace berth
