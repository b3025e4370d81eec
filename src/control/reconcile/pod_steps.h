#pragma once

#include <string>
#include <vector>

#include "control/state/cluster.h"

// The steps of a pod's life. Each keeps the two pods of a move consistent with each other.
namespace berth {

/// A pending pod, not yet in the cluster.
[[nodiscard]] Pod new_pod(Cluster& cluster, const Deployment& deployment, int replica, Cause cause);
/// The same for the next pod of a replica. It inherits the replica's crashes and the nodes to avoid.
[[nodiscard]] Pod successor_of(Cluster& cluster, const Pod& pod, Cause cause);

/// Gives a pending pod to the node's agent, with a volume if it needs one.
void start_pod(Cluster& cluster, const Pod& pod, const NodeEntry& node);
void start_pod_without_event(Cluster& cluster, const Pod& pod, const NodeEntry& node);
/// Tells an active pod to stop, and erases a pending one. One that has finished for good stops standing for its
/// replica.
void stop_pod(Cluster& cluster, const Pod& pod, const std::string& why);
/// Stops the pod, and the one that was to replace it.
void stop_replica(Cluster& cluster, const Pod& pod, const std::string& why);
/// Stops a pod of a draining node without waiting for its replacement, which is pending until it fits.
void stop_for_drain(Cluster& cluster, const Pod& pod);
/// Takes a pod that is no longer running, or is out of reach, off its node.
void finish_pod(Cluster& cluster, const Pod& pod, PodState state, std::string why);
/// Creates a pending pod to take over the replica, unless a move has already made one, and returns that pod.
/// Call it before stopping or finishing a holder whose replica should keep running.
const Pod& ensure_successor(Cluster& cluster, const Pod& pod, Cause cause);
/// Ends the link between the pod and the other pod of its move.
void unlink_move(Cluster& cluster, const Pod& pod);

/// The nodes that the replica has had to leave since it was last healthy for 10 minutes.
[[nodiscard]] std::vector<Departure> nodes_to_avoid(const Pod& pod, Time now);
/// The list with the node at its end, and nowhere else in it.
[[nodiscard]] std::vector<Departure> with_departure(std::vector<Departure> left, const std::string& node, Time now);

/// The volume that would tie the pod's replica to a node if it ran `to_run`, or null.
[[nodiscard]] const Volume* binding_of(const Cluster& cluster, const Pod& pod, const PodTemplate& to_run);
/// The one node that a pending pod may take, or has room held on; null where it may take any.
/// `volume` is the one that binds its replica, or null.
[[nodiscard]] const NodeEntry* own_node(const Cluster& cluster, const Pod& pod, const Volume* volume);
/// Whether it is stopping, or is the old pod of a move. One that a canary runs beside may stay for days.
[[nodiscard]] inline bool is_departing(const Cluster& cluster, const Pod& pod) {
  return pod.state == PodState::Stopping || (pod.replaced_by != 0 && !cluster.pod(pod.replaced_by).canary);
}
/// A system pod or a pod with a volume cannot be replaced while its node is cordoned. It is updated when the node
/// opens, and no update waits for it.
[[nodiscard]] bool is_skipped_by_updates(const Cluster& cluster, const Pod& pod);
/// Whether a live pod has the volume.
[[nodiscard]] bool in_use(const Cluster& cluster, const Volume& volume);
/// The departing pods whose going could let a pod of the deployment onto the node: any on that node and, where the
/// deployment has `max_per`, its own on other nodes.
[[nodiscard]] std::vector<const Pod*> pods_to_wait_for(const Cluster& cluster, const Deployment& deployment,
                                                       const NodeEntry& node);
/// Whether pods that are on their way out of the node may yet make room there.
[[nodiscard]] bool has_departing_pods(const Cluster& cluster, const NodeEntry& node);
[[nodiscard]] bool has_stopping_pods(const Cluster& cluster, const NodeEntry& node);

/// Whether it is the pending successor of a pod that was lost, evicted or drained, in a deployment that replaces none.
[[nodiscard]] bool stays_gone(const Deployment& owner, const Pod& pod);
constexpr const char* kNeverReplaced = "its pod is never replaced, as is so for a bare pod in Kubernetes";

}  // namespace berth
