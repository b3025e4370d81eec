#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/result.h"
#include "model/spec.h"
#include "net/loop.h"

namespace berth::agent {

/// Host ports, by the pod's port: the fixed one, or else one that is free and not in `taken`. Free ones are drawn from
/// outside the range that the kernel gives to outgoing connections, so none of those takes it while the pod restarts.
[[nodiscard]] Result<std::map<int, int>> choose_ports(net::Loop& loop, const std::vector<Port>& ports,
                                                      std::set<int> taken);

}  // namespace berth::agent
