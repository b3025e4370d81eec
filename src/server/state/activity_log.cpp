#include "server/state/activity_log.h"

namespace berth {
namespace {

std::uint64_t period_of(Time time) { return time.time_since_epoch() / 10min; }
std::uint64_t oldest_period(Time now) { return period_of(now - 24h); }

}  // namespace

Tally ActivityLog::current_tally(std::span<const DecisionTiming> timings, Time now) const {
  const auto known = tallies_.find(period_of(now));
  Tally tally = known == tallies_.end() ? Tally{} : known->second;
  for (const DecisionTiming& timing : timings) {
    const auto count = static_cast<std::int64_t>(timing.count);
    (timing.placed ? tally.placed : tally.failed) += count;
    if (timing.placed) tally.duration += count * timing.duration;
  }
  return tally;
}

void ActivityLog::stage(Batch& batch, const Notifications& notifications, Time now) const {
  events_.stage(batch, notifications.events, now);
  history_.stage(batch, notifications.decisions, now);
  if (notifications.timings.empty()) return;
  const Tally tally = current_tally(notifications.timings, now);
  batch.add(period_of(now), &tally);
  for (auto old = tallies_.begin(); old != tallies_.lower_bound(oldest_period(now)); ++old) {
    batch.add(old->first, static_cast<const Tally*>(nullptr));
  }
}

void ActivityLog::append(Notifications notifications, Time now) {
  if (!notifications.timings.empty()) {
    tallies_[period_of(now)] = current_tally(notifications.timings, now);
    tallies_.erase(tallies_.begin(), tallies_.lower_bound(oldest_period(now)));
  }
  events_.append(std::move(notifications.events), now);
  history_.append(std::move(notifications.decisions), now);
}

Tally ActivityLog::last_day(Time now) const {
  Tally sum;
  for (auto entry = tallies_.lower_bound(oldest_period(now)); entry != tallies_.end(); ++entry) {
    sum = {sum.placed + entry->second.placed, sum.failed + entry->second.failed, sum.duration + entry->second.duration};
  }
  return sum;
}

}  // namespace berth
