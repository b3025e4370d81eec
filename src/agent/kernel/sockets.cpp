#include "agent/kernel/sockets.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <netinet/in.h>

#include "agent/kernel/netlink.h"
#include "model/text.h"
#include "os/directories.h"

namespace berth::agent {
namespace {

/// ESTABLISHED, FIN_WAIT1, FIN_WAIT2, CLOSE_WAIT, LAST_ACK and CLOSING. The header that names them has an old
/// `tcp_info` of its own.
constexpr std::uint32_t kConnected = 1U << 1 | 1U << 4 | 1U << 5 | 1U << 8 | 1U << 9 | 1U << 11;

/// A connection to one of the machine's own addresses goes over loopback too.
bool is_local(const inet_diag_msg& socket) {
  const auto in_loopback_net = [](std::uint32_t address) { return ntohl(address) >> 24 == IN_LOOPBACKNET; };
  if (std::ranges::equal(socket.id.idiag_src, socket.id.idiag_dst)) return true;
  if (socket.idiag_family == AF_INET) return in_loopback_net(socket.id.idiag_dst[0]);
  const auto peer = netlink::read<in6_addr>(netlink::bytes_of(socket.id.idiag_dst));
  return IN6_IS_ADDR_LOOPBACK(&peer) || (IN6_IS_ADDR_V4MAPPED(&peer) && in_loopback_net(socket.id.idiag_dst[3]));
}

}  // namespace

SocketTraffic read_tcp_traffic() {
  SocketTraffic traffic;
  const auto add = [&](std::string_view message) {
    const auto socket = netlink::read<inet_diag_msg>(message);
    if (socket.idiag_inode == 0 || is_local(socket)) return;
    const auto info = netlink::read<tcp_info>(
        netlink::attribute(netlink::after(message, sizeof socket), INET_DIAG_INFO).value_or(""));
    traffic[socket.idiag_inode] = {static_cast<std::int64_t>(info.tcpi_bytes_acked + info.tcpi_bytes_received)};
  };
  for (const std::uint8_t family : {std::uint8_t{AF_INET}, std::uint8_t{AF_INET6}}) {
    const inet_diag_req_v2 request{.sdiag_family = family,
                                   .sdiag_protocol = IPPROTO_TCP,
                                   .idiag_ext = 1 << (INET_DIAG_INFO - 1),
                                   .idiag_states = kConnected};
    netlink::dump(NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, netlink::bytes_of(request), add);
  }
  return traffic;
}

std::set<std::uint64_t> sockets_of(pid_t pid) {
  constexpr std::string_view kPrefix = "socket:[";
  std::set<std::uint64_t> inodes;
  for (const fs::path& entry : entries_of(fmt::format("/proc/{}/fd", pid))) {
    std::error_code ignored;
    const std::string target = fs::read_symlink(entry, ignored);
    if (!target.starts_with(kPrefix)) continue;
    if (const auto inode = to_integer(target.substr(kPrefix.size(), target.size() - kPrefix.size() - 1)))
      inodes.insert(*inode);
  }
  return inodes;
}

void SocketMeter::update(const std::set<std::uint64_t>& held, const SocketTraffic& traffic) {
  // The kernel's list may miss a socket, which must not then be counted anew.
  std::erase_if(counted_, [&](const auto& entry) { return !held.contains(entry.first); });
  for (const std::uint64_t inode : held) {
    const auto found = traffic.find(inode);
    if (found == traffic.end()) continue;
    total_.value +=
        std::max<std::int64_t>(0, found->second.value - std::exchange(counted_[inode], found->second).value);
  }
}

}  // namespace berth::agent
