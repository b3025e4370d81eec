#pragma once

#include <string>

#include "control/state/cluster.h"
#include "model/protocol.h"

namespace berth {

/// Fails the node's pods, and makes pending pods to take their place. With `may_return` they are taken back if the
/// node returns first.
void lose_pods(Cluster& cluster, const NodeEntry& node, const std::string& why, bool may_return);

/// For a node that was dead: takes back each of its pods for which no replacement has been placed.
void take_back_pods(Cluster& cluster, const NodeEntry& node, const Report& report);

}  // namespace berth
