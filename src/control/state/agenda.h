#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "model/deployment.h"
#include "model/time.h"
#include "placement/node_set.h"

namespace berth {

/// What a deployment that is stuck waits for.
enum class Awaits {
  Nothing,
  /// A node with room for its request.
  Room,
  /// Any room at all, because it can make more by stopping pods.
  AnyChange,
};

/// A deployment that room on some node could help.
struct WakeCondition {
  Awaits awaits = Awaits::Room;
  std::shared_ptr<const PodTemplate> pod;
  /// The only nodes that could. Null is any.
  std::shared_ptr<const NodeSet> nodes;
};

/// What needs looking at, so that work follows the change. None of it is stored: it is all derived again at start.
struct Agenda {
  /// Deployments to reconcile, by priority and then by age.
  std::map<std::pair<int, std::uint64_t>, std::string> due;
  /// Deployments that are stuck, and those of them that more room could help.
  std::set<std::string> waiting;
  std::map<std::string, WakeCondition> hopeful;
  /// Nodes on which room has come free.
  std::set<std::string> loosened;
  /// Nodes whose measured use has fallen. That happens all the time, so they are looked at only now and then.
  std::set<NodeId> eased;
  Time next_easing;
  /// Whether there have been any since the last check of liveness.
  bool eased_lately = false;
  /// Whether a node came, went or changed, or the configuration did.
  bool reshaped = false;
  /// Draining nodes whose pods have changed.
  std::set<std::string> drains_due;
  /// When deployments must be looked at again.
  std::set<std::pair<Time, std::string>> alarms;

  Time next_check;
  Time last_rebalance;
  /// The revision at which the timer last found nothing to move, unless time or measured use could have changed that.
  std::optional<std::uint64_t> balanced_at;
  /// Since when most workers have been silent.
  std::optional<Time> mass_failure_since;

  void stop_waiting(const std::string& key) {
    waiting.erase(key);
    hopeful.erase(key);
  }
  void mark(const Deployment& deployment) {
    due.try_emplace({-deployment.spec.priority, deployment.serial}, deployment.spec.key());
  }
};

}  // namespace berth
