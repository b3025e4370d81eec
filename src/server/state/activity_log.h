#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "control/state/cluster.h"
#include "server/state/bounded_log.h"
#include "store/layout.h"

namespace berth {

/// What has happened: the events, the scheduler's history, and its totals for the last day.
class Chronicle {
 public:
  explicit Chronicle(Stored& stored)
      : events_(std::move(stored.events)), history_(std::move(stored.history)), tallies_(std::move(stored.tallies)) {}

  /// Adds to the batch what `append` will do, once the batch is stored, with the same arguments.
  void stage(Batch& batch, const Notifications& news, Time now) const;
  void append(Notifications news, Time now);

  [[nodiscard]] const Log<Event>& events() const { return events_; }
  [[nodiscard]] const Log<Decision>& history() const { return history_; }
  /// To within ten minutes.
  [[nodiscard]] Tally last_day(Time now) const;

 private:
  [[nodiscard]] Tally current_tally(std::span<const DecisionTiming> timings, Time now) const;

  Log<Event> events_;
  Log<Decision> history_;
  /// By the number of their ten minutes since the epoch.
  std::map<std::uint64_t, Tally> tallies_;
};

}  // namespace berth
