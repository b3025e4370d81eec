#pragma once

#include "control/reconcile/pass.h"
#include "model/protocol.h"

// Starting from a backup, in a world that has moved on since it was taken.
namespace berth {

/// Skips the ids that may have been given out since the backup, and marks what must be checked against the agents.
void prepare_restored(Snapshot& cluster, Time now);

/// Whether the agent has pods that were made after the backup, and must first say what they run.
[[nodiscard]] bool needs_orders(Cluster& cluster, const Hello& hello);

/// For a node's first hello since a restore: gives up the backup's pods that it no longer has, and lists its newer
/// ones. What an agent says of a pod is never run on another node.
void recover_pods(Cluster& cluster, const NodeEntry& node, const Hello& hello);

/// Whether a replica that the restore left pending must wait, because a node that is yet to report may be running it.
[[nodiscard]] bool awaits_reports(Pass& pass, const Pod& pod);

/// Whether nothing is known of the deployment but the pods that were found running.
[[nodiscard]] inline bool lacks_spec(const Deployment& deployment) {
  return deployment.recovered && deployment.spec.pod == PodTemplate();
}

/// Why nothing of a recovered deployment is started or moved.
constexpr std::string_view kRecovered = "it has pods that the restored backup does not know; deploy it again";

}  // namespace berth
