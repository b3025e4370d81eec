#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "lifecycle/pod_lifecycle.h"

// Keeps the pods of a node to one on each host port.
namespace berth::lifecycle {

/// The host ports that a pod must not draw or keep as dynamic ones: those that any other pod has or fixes, whether or
/// not that pod has started.
[[nodiscard]] std::set<int> ports_of_others(const std::map<PodId, PodLifecycle>& pods, PodId id);

/// If the order fixes a port of another pod, which runs or is due to restart: that port and its holder, in words.
[[nodiscard]] std::optional<std::string> port_to_wait_for(const std::map<PodId, PodLifecycle>& pods,
                                                          const PodOrder& order);

/// Whether the pod has drawn the host port, or fixes it.
[[nodiscard]] bool has_host_port(const PodLifecycle& pod, int host_port);

}  // namespace berth::lifecycle
