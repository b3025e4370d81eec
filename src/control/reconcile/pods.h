#pragma once

#include <string>
#include <vector>

#include "control/state/cluster.h"

// The steps of a pod's life. Each keeps the two pods of a move consistent with each other.
namespace berth {

/// A pending pod, not yet in the cluster.
[[nodiscard]] Pod new_pod(Cluster& cluster, const Deployment& deployment, int replica, Cause cause);
/// The same for the next pod of a replica, with what it inherits.
[[nodiscard]] Pod successor_of(Cluster& cluster, const Pod& pod, Cause cause);

/// Gives a pending pod to the node's agent, with a volume if it needs one.
void start_pod(Cluster& cluster, const Pod& pod, const NodeEntry& node);
/// Tells an active pod to stop, erases a pending one, and releases a conclusive one's replica.
void stop_pod(Cluster& cluster, const Pod& pod, const std::string& why);
/// Stops the pod, and the one that was to replace it.
void stop_replica(Cluster& cluster, const Pod& pod, const std::string& why);
/// Takes a pod that is no longer running, or is out of reach, off its node.
void finish_pod(Cluster& cluster, const Pod& pod, PodState state, std::string why);
/// To be called before a holder is stopped or finished, where its replica is to go on: makes a pending pod to take its
/// place, unless one is already on its way. Returns that pod.
const Pod& ensure_successor(Cluster& cluster, const Pod& pod, Cause cause);
/// Ends the link between the pod and the other pod of its move.
void unlink(Cluster& cluster, const Pod& pod);

/// The nodes that the replica has had to leave since it was last healthy for 10 minutes.
[[nodiscard]] std::vector<Departure> unforgiven(const Pod& pod, Time now);
[[nodiscard]] std::vector<Departure> with_departure(std::vector<Departure> left, const std::string& node, Time now);

/// The volume that ties a pod of this template to a node, or null.
[[nodiscard]] const Volume* binding_of(const Cluster& cluster, const Pod& pod, const PodTemplate& to_run);
/// Whether it is stopping, or is the old pod of a move.
[[nodiscard]] inline bool is_departing(const Pod& pod) {
  return pod.state == PodState::Stopping || pod.replaced_by != 0;
}
/// A system pod on a cordoned node cannot be replaced. It is updated when the node opens, and no update waits for it.
[[nodiscard]] bool sits_out_updates(const Cluster& cluster, const Pod& pod);
[[nodiscard]] bool in_use(const Cluster& cluster, const Volume& volume);
/// Whether pods that are on their way out of the node may yet make room there.
[[nodiscard]] bool has_departing_pods(const Cluster& cluster, const NodeEntry& node);
[[nodiscard]] bool has_stopping_pods(const Cluster& cluster, const NodeEntry& node);

}  // namespace berth
