#pragma once

#include <string>

#include "control/state/cluster.h"
#include "model/protocol.h"
#include "model/result.h"

// What agents say, and what they are told. A dead node is told nothing, and must connect anew to be heard.
namespace berth {

/// Admits a new node, or welcomes one back. Changes nothing where it refuses.
Result<> on_hello(Cluster& cluster, const Hello& hello, Role role = Role::Worker);

/// Returns whether the agent has missed an assignment, or the server a report. Sending the assignment mends either.
[[nodiscard]] bool on_heartbeat(Cluster& cluster, NodeEntry& node, const Heartbeat& heartbeat);

void on_report(Cluster& cluster, NodeEntry& node, const Report& report);

/// What the node should hold. Only what is committed may be sent.
[[nodiscard]] Assignment assignment_for(const Cluster& cluster, const NodeEntry& node);

}  // namespace berth
