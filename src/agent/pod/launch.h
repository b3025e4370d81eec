#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/drivers/driver.h"
#include "lifecycle/node_lifecycle.h"
#include "os/directories.h"

namespace berth::agent {

/// Refuses an order that is incomplete, whose names are not safe as parts of a path, or whose directory would be that
/// of one of `pods`.
[[nodiscard]] Result<> check_order(const PodOrder& order, const lifecycle::NodeLifecycle::Pods& pods);

/// Where a pod finds itself on this node.
struct Site {
  std::string node;
  fs::path pod_dir;
  /// Holds its binding volumes.
  fs::path volume_dir;
  std::map<int, int> ports;
  /// Containers share the host's network, and so listen on host ports as processes do.
  bool host_network = false;
  /// Whether the node has any, and those that are the pod's.
  bool has_gpus = false;
  std::vector<std::string> gpus;
};

[[nodiscard]] Launch launch_for(const PodOrder& order, const Site& site);

}  // namespace berth::agent
