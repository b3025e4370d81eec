#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "control/reconcile/roster.h"
#include "control/state/versions.h"

namespace berth {

/// One reconciliation of one deployment. Its steps are given this, and record in it what should trigger the next.
struct ReconcilePass {
  Cluster& cluster;
  const DeploymentEntry& entry;
  ReconcileStatus& status;
  /// The earliest time that a step is waiting for.
  std::optional<Time> alarm;
  Awaits awaits = Awaits::Nothing;
  /// The only nodes on which the awaited room would help. Null is any.
  std::shared_ptr<const NodeSet> awaited_nodes;
  /// See `ReconcileStatus::watches_health`.
  bool watches_health = false;
  /// Where projects take turns: the least weighted share among the others that are due.
  std::optional<double> rival;
  /// Whether a pod that may take any node, or a whole gang, has found no room.
  bool lacks_room = false;
  /// The last results of `roster` and `short_roster`, and the deployment's `roster_changes` at that time.
  std::shared_ptr<const Roster> cached_roster;
  std::shared_ptr<const ShortRoster> cached_short_roster;
  std::uint64_t cached_at = 0;

  [[nodiscard]] const Deployment& deployment() const { return entry.record; }
  [[nodiscard]] const Spec& spec() const { return entry.record.spec; }
  [[nodiscard]] Time now() const { return cluster.now(); }

  /// Whether the time has come. If not, the deployment is reconciled again when it does.
  bool reached(Time time) {
    if (time > now()) alarm = std::min(alarm.value_or(time), time);
    return time <= now();
  }
  /// Notes that all its pods so far have had their `pod_pending` event.
  void mark_pending_reported() {
    cluster.set_reported(spec().key(), {cluster.header().serial, status.reported.blocked});
  }
  void mark_blocked_reported(std::set<PodId> pods) {
    if (pods != status.reported.blocked)
      cluster.set_reported(spec().key(), {status.reported.pending_up_to, std::move(pods)});
  }

  /// Has the deployment reconciled again after such a change.
  void await(Awaits change, std::shared_ptr<const NodeSet> only_on = nullptr) {
    awaited_nodes = awaits == Awaits::Nothing ? std::move(only_on) : nullptr;
    awaits = std::max(awaits, change);
  }
  /// The deployment's pods as they are now. Keep the pointer while using it: a later call may replace the roster.
  [[nodiscard]] std::shared_ptr<const Roster> roster() {
    drop_stale_rosters();
    if (!cached_roster) cached_short_roster = cached_roster = std::make_shared<Roster>(cluster, entry);
    return cached_roster;
  }
  /// A step that every pass takes must make do with this.
  [[nodiscard]] std::shared_ptr<const ShortRoster> short_roster() {
    cluster.count_steps(entry.unsteady.size());  // The caller is about to go through them.
    drop_stale_rosters();
    if (!cached_short_roster) cached_short_roster = std::make_shared<ShortRoster>(cluster, entry);
    return cached_short_roster;
  }

 private:
  void drop_stale_rosters() {
    if (std::exchange(cached_at, entry.roster_changes) != entry.roster_changes)
      cached_short_roster = cached_roster = nullptr;
  }
};

}  // namespace berth
