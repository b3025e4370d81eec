#include "net/interfaces.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <sstream>

namespace berth::net {
namespace {

/// Of several default routes, the one with the lowest metric. Empty where there is none.
std::string default_interface() {
  std::ifstream routes("/proc/net/route");
  std::string best;
  long lowest = std::numeric_limits<long>::max();
  for (std::string line; std::getline(routes, line);) {
    std::string name, destination, unused, mask;
    long metric = 0;
    std::istringstream(line) >> name >> destination >> unused >> unused >> unused >> unused >> metric >> mask;
    if (destination != "00000000" || mask != "00000000" || metric >= lowest) continue;
    best = name;
    lowest = metric;
  }
  return best;
}

/// Empty for what is not IP, or is loopback or link-local.
std::string spell_host(const sockaddr& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (address.sa_family == AF_INET) {
    const in_addr& v4 = reinterpret_cast<const sockaddr_in&>(address).sin_addr;
    inet_ntop(AF_INET, &v4, text.data(), text.size());
  } else if (address.sa_family == AF_INET6) {
    const in6_addr& v6 = reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
    if (!IN6_IS_ADDR_LINKLOCAL(&v6)) inet_ntop(AF_INET6, &v6, text.data(), text.size());
  }
  const std::string_view found = text.data();
  return std::string(found.starts_with("127.") || found.starts_with("169.254.") ? "" : found);
}

}  // namespace

std::vector<std::string> local_addresses() {
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) return {};
  const std::string preferred = default_interface();
  std::array<std::vector<std::string>, 4> by_rank;
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || (entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP) continue;
    const int rank = (entry->ifa_addr->sa_family == AF_INET ? 0 : 2) + (entry->ifa_name == preferred ? 0 : 1);
    by_rank[rank].push_back(spell_host(*entry->ifa_addr));
  }
  freeifaddrs(list);

  std::vector<std::string> addresses;
  for (const auto& rank : by_rank) {
    for (const std::string& address : rank) {
      if (!address.empty() && std::ranges::find(addresses, address) == addresses.end()) addresses.push_back(address);
    }
  }
  return addresses;
}

}  // namespace berth::net
