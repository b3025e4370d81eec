#pragma once

#include "control/reconcile/restored.h"
#include "model/protocol.h"

// Starting from a backup. The agents may by now run pods that it does not have, and lack some that it has.
namespace berth {

/// Skips the ids that may have been given out since the backup, and marks what must be checked against the agents.
void prepare_restored(Snapshot& cluster, Time now);

/// Whether the agent has pods that were made after the backup, and must first say what they run.
[[nodiscard]] bool needs_orders(Cluster& cluster, const Hello& hello);

/// For a node's first hello since a restore: gives up the backup's pods that it no longer has, and lists its newer
/// ones. What an agent says of a pod is never run on another node.
void recover_pods(Cluster& cluster, const NodeEntry& node, const Hello& hello);

}  // namespace berth
