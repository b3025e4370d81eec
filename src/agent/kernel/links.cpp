#include "agent/kernel/links.h"

#include <linux/rtnetlink.h>
#include <net/if.h>

#include <utility>

#include "agent/kernel/netlink.h"

namespace berth::agent {
namespace {

/// How near a link is to the wire, nearest first.
enum class Layer { Hardware, LeavesNamespace, Virtual, Member };

Layer layer_of(const Link& link) {
  if (link.kind.empty() || link.kind == "ipoib") return Layer::Hardware;
  if (link.member) return Layer::Member;
  return link.leads_out ? Layer::LeavesNamespace : Layer::Virtual;
}

}  // namespace

std::vector<Link> read_links() {
  using netlink::attribute;
  std::vector<Link> links;
  const ifinfomsg request{};
  netlink::dump(NETLINK_ROUTE, RTM_GETLINK, netlink::bytes_of(request), [&](std::string_view message) {
    const auto link = netlink::read<ifinfomsg>(message);
    if ((link.ifi_flags & (IFF_RUNNING | IFF_LOOPBACK)) != IFF_RUNNING) return;
    const std::string_view facts = netlink::after(message, sizeof link);
    const auto counts = netlink::read<rtnl_link_stats64>(attribute(facts, IFLA_STATS64).value_or(""));
    const std::string_view kind = attribute(attribute(facts, IFLA_LINKINFO).value_or(""), IFLA_INFO_KIND).value_or("");
    links.push_back({.index = link.ifi_index,
                     .kind = std::string(kind.substr(0, kind.find('\0'))),
                     .member = attribute(facts, IFLA_MASTER).has_value(),
                     .leads_out = attribute(facts, IFLA_LINK_NETNSID).has_value(),
                     .traffic = {static_cast<std::int64_t>(counts.rx_bytes + counts.tx_bytes)}});
  });
  return links;
}

Bytes LinkMeter::advance(const std::vector<Link>& links) {
  Layer nearest = Layer::Member;
  for (const Link& link : links) nearest = std::min(nearest, layer_of(link));
  const std::map<int, Bytes> before = std::exchange(seen_, {});
  Bytes moved;
  for (const Link& link : links) {
    seen_[link.index] = link.traffic;
    if (const auto last = before.find(link.index); last != before.end() && layer_of(link) == nearest)
      moved.value += std::max<std::int64_t>(0, link.traffic.value - last->second.value);
  }
  return moved;
}

}  // namespace berth::agent
