#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "control/state/evictable_room.h"
#include "model/deployment.h"
#include "model/time.h"
#include "placement/placing_order.h"

namespace berth {

[[nodiscard]] inline QueuePosition queue_position(const Deployment& deployment) {
  return {deployment.spec.priority, deployment.serial};
}

/// What a deployment that cannot place or move a pod is waiting for. Each value includes the one before.
enum class Awaits {
  Nothing,
  /// A node with room for its request.
  Room,
  /// Any room that comes free, however little, because it can make more by stopping pods.
  AnyChange,
};

/// When a waiting deployment is worth reconciling again.
struct WakeCondition {
  Awaits awaits = Awaits::Room;
  /// What it needs room for.
  std::shared_ptr<const PodTemplate> pod;
  /// The only nodes on which room would help. Null is any.
  std::shared_ptr<const NodeSet> nodes;
};

/// Room that is kept for a deployment that has waited long. See `control/reconcile/kept_room.h`.
struct RoomClaim {
  /// Its key.
  std::string deployment;
  std::pair<Time, std::uint64_t> since_and_serial;
  std::shared_ptr<const PodTemplate> pod;
  /// One for each pod that it needs.
  std::vector<std::string> nodes;
  /// When the pods that are in its way will all have ended, by their time limits; or the latest time.
  Time ready;

  bool operator==(const RoomClaim&) const = default;
};

/// By priority, and the line in which each waits.
using RoomClaims = std::map<std::pair<int, std::string>, RoomClaim>;

/// The work that `settle` has to do, so that it need look only at what a change affects.
/// None of it is stored: loading the records at start marks everything as due.
struct Agenda {
  /// The keys of the deployments to reconcile.
  std::map<QueuePosition, std::string> due;
  /// Draining nodes whose record or pods have changed.
  std::set<std::string> drains_due;
  /// When deployments must be reconciled, whether or not anything changes.
  std::set<std::pair<Time, std::string>> alarms;

  /// The deployments that cannot place or move a pod. A change to the nodes makes them all due.
  std::set<std::string> waiting;
  /// Those of them that room on some node could help.
  std::map<std::string, WakeCondition> wake_conditions;

  /// By the key of a deployment, those that wait for it. The next change to it or its pods makes them due.
  std::map<std::string, std::set<std::string>> dependents;

  RoomClaims claims;
  EvictableRooms evictable_rooms;

  /// Whether a node joined, left or changed, or the scheduler's settings or a priority did.
  bool nodes_changed = false;
  /// Whether a node has stopped taking pods, which does not count as such a change: it helps few that wait.
  bool nodes_closed = false;
  /// The nodes on which a pod has given up its room.
  std::set<std::string> room_freed;
  /// The nodes whose measured use has fallen. That happens all the time, so they wait for `next_use_check`.
  std::set<NodeId> use_fell;
  Time next_use_check;
  /// Whether any node's use has fallen since the last check of liveness.
  bool use_fell_lately = false;

  void mark_due(const Deployment& deployment) {
    if (const auto [entry, is_new] = due.try_emplace(queue_position(deployment)); is_new)
      entry->second = deployment.spec.key();
  }

  void stop_waiting(const std::string& key) {
    waiting.erase(key);
    wake_conditions.erase(key);
  }
};

/// The state of the checks that run at intervals. None of it is stored.
struct PeriodicChecks {
  Time next_liveness_check;
  /// Since when most workers have been silent.
  std::optional<Time> mass_failure_since;
  /// The agents that have connected since the last check of liveness, and since when every check has found many.
  std::size_t hellos = 0;
  std::optional<Time> crowded_since;
  Time last_rebalance;
  /// The revision at which the rebalancing timer last found nothing to move. Unset where time or measured use could
  /// since have changed that.
  std::optional<std::uint64_t> balanced_at;
  Time last_autoscale_check;
};

}  // namespace berth
