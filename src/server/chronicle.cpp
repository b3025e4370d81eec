#include "server/chronicle.h"

namespace berth {
namespace {

std::uint64_t period_of(Time time) { return time.time_since_epoch() / 10min; }
std::uint64_t oldest_period(Time now) { return period_of(now - 24h); }

}  // namespace

Tally Chronicle::current_tally(std::span<const Decision> decisions, Time now) const {
  const auto known = tallies_.find(period_of(now));
  Tally tally = known == tallies_.end() ? Tally{} : known->second;
  for (const Decision& decision : decisions) {
    ++(decision.node.empty() ? tally.failed : tally.placed);
    if (!decision.node.empty()) tally.duration += decision.duration;
  }
  return tally;
}

void Chronicle::stage(Batch& batch, std::span<const Event> events, std::span<const Decision> decisions,
                      Time now) const {
  events_.stage(batch, events, now);
  history_.stage(batch, decisions, now);
  if (decisions.empty()) return;
  const Tally tally = current_tally(decisions, now);
  batch.add(period_of(now), &tally);
  for (auto old = tallies_.begin(); old != tallies_.lower_bound(oldest_period(now)); ++old) {
    batch.add(old->first, static_cast<const Tally*>(nullptr));
  }
}

void Chronicle::append(std::vector<Event> events, std::vector<Decision> decisions, Time now) {
  if (!decisions.empty()) {
    tallies_[period_of(now)] = current_tally(decisions, now);
    tallies_.erase(tallies_.begin(), tallies_.lower_bound(oldest_period(now)));
  }
  events_.append(std::move(events), now);
  history_.append(std::move(decisions), now);
}

Tally Chronicle::last_day(Time now) const {
  Tally sum;
  for (auto entry = tallies_.lower_bound(oldest_period(now)); entry != tallies_.end(); ++entry) {
    sum = {sum.placed + entry->second.placed, sum.failed + entry->second.failed, sum.duration + entry->second.duration};
  }
  return sum;
}

}  // namespace berth
