#pragma once

#include <chrono>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "control/state/node_table.h"
#include "model/event.h"

namespace berth {

/// What the metrics keep of one or more decisions, even of those that the history does not.
struct DecisionTiming {
  /// Of each of them.
  std::chrono::nanoseconds duration;
  Kind kind;
  /// See `Decision::ruled`.
  bool ruled;
  bool placed;
  std::size_t count = 1;
};

/// What users and agents are to be told once a commit is stored.
struct Notifications {
  std::vector<Event> events;
  std::vector<Decision> decisions;
  std::vector<DecisionTiming> timings;
  /// The nodes whose assignment changed, or that were removed.
  std::set<std::string> nodes;
  /// The deployments whose healthy addresses may have changed.
  std::set<std::string> services;
};

/// Collects the Notifications of the commit that is being prepared.
class Outbox {
 public:
  struct Savepoint {
    std::size_t events = 0;
    std::size_t decisions = 0;
    std::size_t timings = 0;
  };

  /// Of one commit's events, and of its decisions, it keeps at least the last `limit`. 0 keeps all.
  explicit Outbox(std::size_t limit) : limit_(limit) {}

  [[nodiscard]] const Notifications& pending() const { return pending_; }

  void add(Event event);
  void add(Decision decision);
  void add(DecisionTiming timing) { pending_.timings.push_back(timing); }
  /// Has the node sent its assignment after the commit.
  void queue_assignment(const NodeEntry& node) {
    if (queued_.has(node.id)) return;
    queued_.set(node.id);
    pending_.nodes.insert(node.name());
  }
  void note_service_change(const std::string& deployment) { pending_.services.insert(deployment); }
  /// Has the node told after the commit that it was removed.
  void queue_removal(const NodeEntry& node);

  /// Nothing that was added before a savepoint is dropped for the limit.
  Savepoint savepoint();
  [[nodiscard]] std::span<const Event> events_since(const Savepoint& savepoint) const;
  /// Drops the later events and decisions. Assignments stay queued, since sending one again does no harm.
  void roll_back(const Savepoint& savepoint);
  /// Leaves the outbox empty.
  Notifications take();

 private:
  std::size_t limit_;
  Notifications pending_;
  /// The ids of `pending_.nodes`, which are quicker to look up than names.
  NodeSet queued_;
  Savepoint saved_;
};

}  // namespace berth
