#include "agent/names/network_changes.h"

#include <arpa/inet.h>
#include <linux/if_link.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_conntrack.h>
#include <linux/rtnetlink.h>
#include <net/route.h>
#include <sys/ioctl.h>

#include "agent/kernel/netlink.h"
#include "model/text.h"
#include "os/descriptor.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

void change_route(unsigned long request, Ipv4Range range) {  // NOLINT(google-runtime-int): as ioctl has it.
  const auto address_of = [](Ipv4 address) {
    return netlink::read<sockaddr>(netlink::bytes_of(sockaddr_in{.sin_family = AF_INET, .sin_addr = {htonl(address)}}));
  };
  std::string interface = "lo";
  rtentry route{.rt_dst = address_of(range.first),
                .rt_genmask = address_of(static_cast<Ipv4>(-range.size())),
                .rt_flags = RTF_UP,
                .rt_dev = interface.data()};
  ioctl(Descriptor(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)).get(), request, &route);
}

std::string_view nested(std::string_view attributes, std::initializer_list<std::uint16_t> path) {
  for (const std::uint16_t type : path) attributes = netlink::attribute(attributes, type).value_or("");
  return attributes;
}

Backend end_of(std::string_view tuple, std::uint16_t address, std::uint16_t port) {
  return {ntohl(netlink::read<std::uint32_t>(nested(tuple, {CTA_TUPLE_IP, address}))),
          ntohs(netlink::read<std::uint16_t>(nested(tuple, {CTA_TUPLE_PROTO, port})))};
}

bool is_stale(std::string_view flow, const Ruleset& rules) {
  const std::string_view asked = nested(flow, {CTA_TUPLE_ORIG});
  const Backend service = end_of(asked, CTA_IP_V4_DST, CTA_PROTO_DST_PORT);
  if (netlink::read<std::uint8_t>(nested(asked, {CTA_TUPLE_PROTO, CTA_PROTO_NUM})) != IPPROTO_UDP ||
      !rules.range.contains(service.address))
    return false;
  const Backend pod = end_of(nested(flow, {CTA_TUPLE_REPLY}), CTA_IP_V4_SRC, CTA_PROTO_SRC_PORT);
  const auto backends = rules.backends.find({service.address, service.port, PortProtocol::Udp});
  return backends == rules.backends.end() || std::ranges::count(backends->second, pod) == 0;
}

}  // namespace

void add_route_to(Ipv4Range range) { change_route(SIOCADDRT, range); }

void delete_route_to(Ipv4Range range) { change_route(SIOCDELRT, range); }

void forget_stale_udp_flows(const Ruleset& rules) {
  constexpr int kConntrack = NFNL_SUBSYS_CTNETLINK << 8;
  const nfgenmsg header{.nfgen_family = AF_INET};
  std::vector<std::string> requests;
  netlink::dump(NETLINK_NETFILTER, kConntrack | IPCTNL_MSG_CT_GET, netlink::bytes_of(header),
                [&](std::string_view body) {
                  const std::string_view flow = netlink::after(body, sizeof header);
                  if (!is_stale(flow, rules)) return;
                  requests.emplace_back(netlink::bytes_of(header)) +=
                      netlink::make_attribute(CTA_TUPLE_ORIG | NLA_F_NESTED, nested(flow, {CTA_TUPLE_ORIG}));
                });
  for (const std::string& request : requests)
    netlink::change(NETLINK_NETFILTER, kConntrack | IPCTNL_MSG_CT_DELETE, request);
}

void allow_hairpin(pid_t pid) {
  // The container could lie here only by mounting over /sys, for which it would have to be privileged.
  const auto peer =
      to_integer(trim(read_file(fmt::format("/proc/{}/root/sys/class/net/eth0/iflink", pid)).value_or("")));
  if (!peer) return;
  const ifinfomsg link{.ifi_family = AF_BRIDGE, .ifi_index = static_cast<int>(*peer)};
  const std::string hairpin = netlink::make_attribute(IFLA_BRPORT_MODE, netlink::bytes_of(std::uint8_t{1}));
  netlink::change(
      NETLINK_ROUTE, RTM_SETLINK,
      std::string(netlink::bytes_of(link)) + netlink::make_attribute(IFLA_PROTINFO | NLA_F_NESTED, hairpin));
}

}  // namespace berth::agent
