#include "os/routes.h"

#include <arpa/inet.h>

#include <bit>
#include <sstream>

#include "model/text.h"
#include "os/whole_file.h"

namespace berth {

std::vector<KernelRoute> kernel_routes() {
  std::vector<KernelRoute> routes;
  for (const std::string& line : split(read_file("/proc/self/net/route").value_or(""), '\n')) {
    std::istringstream fields(line);
    std::string interface;
    std::string unused;
    std::uint32_t destination = 0;
    std::uint32_t mask = 0;
    if (fields >> interface >> std::hex >> destination >> unused >> unused >> unused >> unused >> unused >> mask &&
        interface != "Iface")
      routes.push_back({{ntohl(destination), std::popcount(mask)}, interface});
  }
  return routes;
}

Result<> check_no_route_to(Ipv4Range range, const std::vector<KernelRoute>& routes) {
  constexpr int kWidestThatCounts = 8;  // A VPN spells its default route as two halves.
  for (const auto& [destination, interface] : routes) {
    if (destination.prefix < kWidestThatCounts || (destination == range && interface == "lo")) continue;
    if (destination.overlaps(range))
      return invalid("{} collides with the route to {} by {}", range.spell(), destination.spell(),
                     printable(interface));
  }
  return {};
}

}  // namespace berth
