#pragma once

#include <string>

#include "control/state/cluster.h"
#include "model/protocol.h"

// A node overflows when its assignment does not fit in a message that its agent can take. It is NotReady for that long,
// although it is heard, so that it gets no new pods. An ordinary heartbeat or report makes it Ready again.
namespace berth {

/// Makes the node NotReady, with an event that gives the cause.
void on_overflow(Cluster& cluster, const NodeEntry& node, const std::string& cause);

/// These stand in for `on_heartbeat` and `on_report` while the node overflows.
[[nodiscard]] bool on_heartbeat_in_overflow(Cluster& cluster, const NodeEntry& node, const Heartbeat& heartbeat);
void on_report_in_overflow(Cluster& cluster, const NodeEntry& node, const Report& report);

}  // namespace berth
