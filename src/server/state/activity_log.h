#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "control/state/cluster.h"
#include "server/state/bounded_log.h"
#include "store/layout.h"

namespace berth {

/// The record of recent activity: events, the scheduler's decisions, and its totals for the last day.
class ActivityLog {
 public:
  explicit ActivityLog(Stored& stored)
      : events_(std::move(stored.events)), history_(std::move(stored.history)), tallies_(std::move(stored.tallies)) {}

  /// Adds to the batch the writes for a commit's events and decisions. Once the batch is stored, call `append` with the
  /// same arguments.
  void stage(Batch& batch, const Notifications& notifications, Time now) const;
  void append(Notifications notifications, Time now);

  [[nodiscard]] const BoundedLog<Event>& events() const { return events_; }
  [[nodiscard]] const BoundedLog<Decision>& history() const { return history_; }
  /// The scheduler's totals for the last 24 hours, to within ten minutes.
  [[nodiscard]] Tally last_day(Time now) const;

 private:
  [[nodiscard]] Tally current_tally(std::span<const DecisionTiming> timings, Time now) const;

  BoundedLog<Event> events_;
  BoundedLog<Decision> history_;
  /// One for each period of ten minutes, keyed by the period's number since the epoch.
  std::map<std::uint64_t, Tally> tallies_;
};

}  // namespace berth
