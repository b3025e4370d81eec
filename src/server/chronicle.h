#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "control/cluster.h"
#include "store/layout.h"

namespace berth {

/// The latest entries of a kind, numbered, and kept to an age and a count.
template <class Entry>
class Log {
 public:
  static constexpr std::size_t kMostEntries = 10'000;
  static constexpr Duration kOldest = 24h * 7;

  explicit Log(std::map<std::uint64_t, Entry> stored) : first_(stored.empty() ? 1 : stored.begin()->first) {
    for (auto& [number, entry] : stored) entries_.push_back(std::move(entry));
  }

  /// Oldest first.
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::uint64_t first_number() const { return first_; }
  [[nodiscard]] std::uint64_t next_number() const { return first_ + entries_.size(); }

  /// Adds to the batch what `append` will do.
  void stage(Batch& batch, std::span<const Entry> added, Time now) const {
    const std::size_t dropped = to_drop(added.size(), now);
    for (std::size_t i = 0; i < std::min(dropped, entries_.size()); ++i)
      batch.add(first_ + i, static_cast<const Entry*>(nullptr));
    for (std::size_t i = 0; i < added.size(); ++i) {
      if (entries_.size() + i >= dropped) batch.add(next_number() + i, &added[i]);
    }
  }

  void append(std::vector<Entry> added, Time now) {
    const std::size_t dropped = to_drop(added.size(), now);
    const std::size_t of_old = std::min(dropped, entries_.size());
    entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(of_old));
    std::move(added.begin() + static_cast<std::ptrdiff_t>(dropped - of_old), added.end(), std::back_inserter(entries_));
    first_ += dropped;
  }

 private:
  [[nodiscard]] std::size_t to_drop(std::size_t added, Time now) const {
    std::size_t dropped = std::max(entries_.size() + added, kMostEntries) - kMostEntries;
    // The last entry stays whatever its age, because the numbering goes on from it.
    while (dropped < entries_.size() && dropped + 1 < entries_.size() + added && now - entries_[dropped].at > kOldest)
      ++dropped;
    return dropped;
  }

  std::deque<Entry> entries_;
  std::uint64_t first_;
};

/// What has happened: the events, the scheduler's history, and its totals for the last day.
class Chronicle {
 public:
  explicit Chronicle(Stored& stored)
      : events_(std::move(stored.events)), history_(std::move(stored.history)), tallies_(std::move(stored.tallies)) {}

  /// Adds to the batch what `append` will do, once the batch is stored, with the same arguments.
  void stage(Batch& batch, const Cluster::News& news, Time now) const;
  void append(Cluster::News news, Time now);

  [[nodiscard]] const Log<Event>& events() const { return events_; }
  [[nodiscard]] const Log<Decision>& history() const { return history_; }
  /// To within ten minutes.
  [[nodiscard]] Tally last_day(Time now) const;

 private:
  [[nodiscard]] Tally current_tally(std::span<const Cluster::Timing> timings, Time now) const;

  Log<Event> events_;
  Log<Decision> history_;
  /// By the number of their ten minutes since the epoch.
  std::map<std::uint64_t, Tally> tallies_;
};

}  // namespace berth
