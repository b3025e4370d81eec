#pragma once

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
[[nodiscard]] Assignment assignment_for(const Cluster& cluster, const NodeEntry& node);

}  // namespace berth
