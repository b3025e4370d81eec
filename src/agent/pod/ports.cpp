#include "agent/pod/ports.h"

#include <random>
#include <sstream>

#include "net/probe.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

constexpr int kLowest = 20000;
constexpr int kHighest = 65535;
constexpr int kSmallestRange = 1000;
constexpr int kPortAttempts = 1000;

std::uniform_int_distribution<int> candidates() {
  int first = 32768;
  int last = 60999;
  std::istringstream(read_file("/proc/sys/net/ipv4/ip_local_port_range").value_or("")) >> first >> last;
  if (first - kLowest >= kSmallestRange) return std::uniform_int_distribution(kLowest, first - 1);
  if (kHighest - last >= kSmallestRange) return std::uniform_int_distribution(last + 1, kHighest);
  return std::uniform_int_distribution(kLowest, kHighest);  // The ephemeral range leaves too few.
}

/// At random, so that several agents on one machine seldom choose alike.
Result<int> free_port(net::Loop& loop, const std::set<int>& taken) {
  std::random_device random;
  auto draw = candidates();
  for (int attempt = 0; attempt < kPortAttempts; ++attempt) {
    const int port = draw(random);
    if (!taken.contains(port) && net::is_port_free(loop, static_cast<std::uint16_t>(port))) return port;
  }
  return fail(ErrorCode::Unavailable, "found no free port from {} to {}", draw.min(), draw.max());
}

}  // namespace

Result<std::map<int, int>> choose_ports(net::Loop& loop, const std::vector<Port>& ports,
                                        const std::map<int, int>& before, std::set<int> taken) {
  for (const Port& port : ports) taken.insert(port.host);
  std::map<int, int> chosen;
  for (const auto& [port, host] : before) {
    if (std::ranges::count(ports, port, &Port::port) == 0) continue;  // The engine chose it, and does so again.
    // The connections of its own last run may still be closing.
    if (taken.insert(host).second && net::is_port_free(loop, static_cast<std::uint16_t>(host), net::Lingering::Allowed))
      chosen[port] = host;
  }
  for (const Port& port : ports) {
    if (chosen.contains(port.port)) continue;
    const Result<int> host = port.host != 0 ? port.host : free_port(loop, taken);
    if (!host) return propagate(host);
    chosen[port.port] = *host;
    taken.insert(*host);
  }
  return chosen;
}

}  // namespace berth::agent
