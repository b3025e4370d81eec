#include "control/reconcile/service_addresses.h"

#include "model/text.h"

namespace berth {
namespace {

/// Without the first and the last, which some programs take for the network and its broadcast.
std::uint64_t usable_addresses(Ipv4Range range) { return range.size() - 2; }

}  // namespace

bool ensure_address(Cluster& cluster, const Deployment& deployment) {
  const Ipv4Range range = cluster.config().network.service_range();
  // A run is not a service: it is its schedule that others would know by name.
  const bool needs_one = deployment.address != 0 || (deployment.spec.pod.has_ports() && !deployment.removed &&
                                                     deployment.run_of.empty() && !deployment.spec.starts_runs());
  if (!needs_one || range.contains(deployment.address)) return true;
  // The search starts at a place that the serial scatters. So an address is seldom used again soon, and a program that
  // still remembers one is refused, and does not reach another service.
  const std::uint64_t usable = usable_addresses(range);
  const auto& taken = cluster.tables().deployments.addresses();
  const std::uint64_t start = deployment.serial * 0x9e3779b1;
  for (std::uint64_t step = 0; step < usable; ++step) {
    const auto address = static_cast<Ipv4>(range.first + 1 + (start + step) % usable);
    if (taken.contains(address)) continue;
    cluster.edit(deployment, [&](Deployment& record) { record.address = address; });
    return true;
  }
  return false;
}

Result<> check_service_range(Cluster& cluster, Ipv4Range range) {
  if (const std::size_t services = cluster.tables().deployments.addresses().size(); services > usable_addresses(range))
    return invalid("network.service_range: {} has too few addresses for {}", range.spell(),
                   counted(static_cast<std::int64_t>(services), "service"));
  for (const NodeEntry* node : cluster.nodes()) {
    const Machine& machine = node->record.reported;
    if (range.contains(parse_ipv4(machine.address).value_or(machine.connected_from)))
      return invalid("network.service_range: {} holds the address of the node {}", range.spell(), node->name());
  }
  return {};
}

}  // namespace berth
