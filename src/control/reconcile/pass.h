#pragma once

#include <algorithm>
#include <optional>

#include "control/reconcile/roster.h"

namespace berth {

/// One look at one deployment. Its steps note here what should bring about the next.
struct Pass {
  Cluster& cluster;
  DeploymentEntry& entry;
  std::optional<Time> alarm;
  Awaits awaits = Awaits::Nothing;
  /// Whether a pod that becomes healthy could let something go on.
  bool busy = false;
  /// The only nodes on which the awaited room could help. Null is any.
  std::shared_ptr<const NodeSet> hopes;
  /// The last roster that was drawn up, and the deployment's `turnover` then.
  std::shared_ptr<const Roster> last_roster;
  std::uint64_t roster_turnover = 0;

  [[nodiscard]] const Deployment& deployment() const { return entry.record; }
  [[nodiscard]] const Spec& spec() const { return entry.record.spec; }
  [[nodiscard]] Time now() const { return cluster.now(); }

  /// Whether the time has come. If not, the deployment is looked at again when it does.
  bool reached(Time time) {
    if (time > now()) alarm = std::min(alarm.value_or(time), time);
    return time <= now();
  }
  void await(Awaits change, std::shared_ptr<const NodeSet> only_on = nullptr) {
    hopes = awaits == Awaits::Nothing ? std::move(only_on) : nullptr;
    awaits = std::max(awaits, change);
  }
  /// As things stand. Steps that change no pod share one.
  [[nodiscard]] std::shared_ptr<const Roster> roster() {
    if (std::exchange(roster_turnover, entry.turnover) != entry.turnover || !last_roster)
      last_roster = std::make_shared<Roster>(cluster, entry);
    return last_roster;
  }
};

}  // namespace berth
