#pragma once

#include <functional>
#include <string>

#include "control/state/cluster.h"
#include "model/protocol.h"
#include "model/result.h"

// The server's side of the agent protocol. A dead node's messages are ignored until it connects again with a hello.
namespace berth {

/// Admits a new node, or one that reconnects. A refusal changes nothing.
Result<> on_hello(Cluster& cluster, const Hello& hello, Role role = Role::Worker);

/// Returns whether the agent has missed an assignment, or the server a report. Sending the assignment mends either.
[[nodiscard]] bool on_heartbeat(Cluster& cluster, const NodeEntry& node, const Heartbeat& heartbeat);

void on_report(Cluster& cluster, const NodeEntry& node, const Report& report);

/// What the node should hold. Only what is committed may be sent.
/// An active pod for which `is_kept` is true is listed under `kept`, and gets no order.
[[nodiscard]] Assignment assignment_for(const Cluster& cluster, const NodeEntry& node,
                                        const std::function<bool(const Pod&)>& is_kept = nullptr);

/// Whether the active pod's order cannot have changed since the pod was started. It must know of each member of
/// PodOrder that can change.
[[nodiscard]] bool has_fixed_order(const Cluster& cluster, const Pod& pod);

}  // namespace berth
