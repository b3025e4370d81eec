#include "agent/pod/check_address.h"

#include <algorithm>

#include "net/http.h"

namespace berth::agent {
namespace {

bool is_loopback_host(const std::string& host) { return net::Address{.host = host}.is_loopback(); }

}  // namespace

std::string host_to_check(const std::vector<std::string>& listeners, const std::string& node_address,
                          const std::vector<std::string>& own) {
  const auto listens_on = [&](std::string_view host) { return std::ranges::count(listeners, host) > 0; };
  if (listens_on("0.0.0.0") || listens_on(kLoopbackHost)) return kLoopbackHost;
  if (listens_on(node_address)) return node_address;
  if (is_loopback_host(node_address) || std::ranges::count(own, node_address) > 0) {
    // A socket on `::` may take IPv6 alone.
    return listens_on("::") && node_address.find(':') != std::string::npos ? node_address : kLoopbackHost;
  }
  const auto outer =
      std::ranges::find_if(listeners, [](const std::string& host) { return host != "::" && !is_loopback_host(host); });
  return outer != listeners.end() ? *outer : kLoopbackHost;
}

bool only_on_loopback(const std::vector<std::string>& listeners) {
  return !listeners.empty() && std::ranges::all_of(listeners, is_loopback_host);
}

}  // namespace berth::agent
