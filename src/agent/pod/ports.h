#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/result.h"
#include "model/spec.h"
#include "net/loop.h"

namespace berth::agent {

/// Returns the host ports, by the pod's port: the fixed one, or else one that is free and not in `taken`. That is the
/// one that it had `before`, if possible. Free ports are drawn from outside the kernel's ephemeral range, so that no
/// outgoing connection takes one while the pod restarts.
[[nodiscard]] Result<std::map<int, int>> choose_ports(net::Loop& loop, const std::vector<Port>& ports,
                                                      const std::map<int, int>& before, std::set<int> taken);

}  // namespace berth::agent
