#pragma once

#include <map>
#include <string>

#include "agent/drivers/driver.h"
#include "agent/files.h"
#include "model/protocol.h"

namespace berth::agent {

/// Refuses an order that is incomplete, or whose names are not safe as parts of a path.
[[nodiscard]] Result<> check_order(const PodOrder& order);

/// Where a pod finds itself on this node.
struct Site {
  std::string node;
  fs::path pod_dir;
  /// Holds its binding volumes.
  fs::path volume_dir;
  std::map<int, int> ports;
};

[[nodiscard]] Launch launch_for(const PodOrder& order, const Site& site);

}  // namespace berth::agent
