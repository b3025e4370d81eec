#include "lifecycle/host_ports.h"

#include <algorithm>

namespace berth::lifecycle {

std::set<int> ports_of_others(const std::map<PodId, PodLifecycle>& pods, PodId id) {
  std::set<int> taken;
  for (const auto& [other_id, other] : pods) {
    if (other_id == id) continue;
    for (const Port& port : other.order().pod->ports) taken.insert(port.host);
    for (const auto& [port, host] : other.status().ports) taken.insert(host);
  }
  return taken;
}

std::optional<std::string> port_to_wait_for(const std::map<PodId, PodLifecycle>& pods, const PodOrder& order) {
  for (const Port& port : order.pod->ports) {
    if (port.host == 0) continue;
    for (const auto& [id, other] : pods) {
      const bool under_way = other.record().running || other.record().restart_at;
      if (id != order.id && under_way && has_host_port(other, port.host))
        return "host port " + std::to_string(port.host) + ", which " + other.order().name + " holds";
    }
  }
  return std::nullopt;
}

bool has_host_port(const PodLifecycle& pod, int host_port) {
  return std::ranges::count(pod.order().pod->ports, host_port, &Port::host) > 0 ||
         std::ranges::any_of(pod.status().ports, [&](const auto& held) { return held.second == host_port; });
}

}  // namespace berth::lifecycle
