#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "model/time.h"
#include "store/layout.h"

namespace berth {

/// The most recent events, decisions or entries of the audit, numbered in order, and limited by count and by age. They
/// are stored in rows of several entries each.
template <class Entry>
class BoundedLog {
 public:
  static constexpr std::size_t kMostEntries = 10'000;
  static constexpr Duration kOldest = 24h * 7;

  explicit BoundedLog(std::map<std::uint64_t, std::vector<Entry>> stored, std::size_t most = kMostEntries)
      : most_(most), first_(stored.empty() ? 1 : stored.begin()->first) {
    for (auto& [number, row] : stored) {
      rows_.push_back(number);
      std::ranges::move(row, std::back_inserter(entries_));
    }
    for (; entries_.size() > most_; ++first_) entries_.pop_front();
  }

  void keep_for(Duration age) { oldest_ = age; }

  /// Oldest first.
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::uint64_t first_number() const { return first_; }
  [[nodiscard]] std::uint64_t next_number() const { return first_ + entries_.size(); }
  /// Null for an entry that has been dropped, or is yet to come.
  [[nodiscard]] const Entry* find(std::uint64_t number) const {
    return number < first_ || number >= next_number() ? nullptr : &entries_[number - first_];
  }

  /// Adds to the batch the writes that store `added` and delete what has expired. Once the batch is stored, call
  /// `append` with the same arguments. `part` is passed on to the batch.
  template <class... Part>
  void stage(Batch& batch, std::span<const Entry> added, Time now, Part... part) const {
    const std::size_t dropped = to_drop(added.size(), now);
    for (std::size_t row = 0, gone = rows_before(first_ + dropped); row < gone; ++row)
      batch.add(rows_[row], std::span<const Entry>(), part...);
    for (std::size_t i = dropped - std::min(dropped, entries_.size()); i < added.size(); i += kLongestRow)
      batch.add(next_number() + i, added.subspan(i, std::min(kLongestRow, added.size() - i)), part...);
  }

  void append(std::vector<Entry> added, Time now) {
    const std::size_t dropped = to_drop(added.size(), now);
    const std::size_t of_old = std::min(dropped, entries_.size());
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(rows_before(first_ + dropped)));
    for (std::size_t i = dropped - of_old; i < added.size(); i += kLongestRow) rows_.push_back(next_number() + i);
    entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(of_old));
    std::move(added.begin() + static_cast<std::ptrdiff_t>(dropped - of_old), added.end(), std::back_inserter(entries_));
    first_ += dropped;
  }

 private:
  /// Rows are kept short, because SQLite reads a row whole each time that it compares its key.
  static constexpr std::size_t kLongestRow = 16;

  /// How many rows lie wholly before that entry.
  [[nodiscard]] std::size_t rows_before(std::uint64_t number) const {
    if (number >= next_number()) return rows_.size();
    return std::ranges::upper_bound(rows_, number) - rows_.begin() - 1;
  }

  [[nodiscard]] std::size_t to_drop(std::size_t added, Time now) const {
    std::size_t dropped = std::max(entries_.size() + added, most_) - most_;
    // The last entry stays whatever its age, because the numbering goes on from it.
    while (dropped < entries_.size() && dropped + 1 < entries_.size() + added && now - entries_[dropped].at > oldest_)
      ++dropped;
    return dropped;
  }

  std::size_t most_;
  Duration oldest_ = kOldest;
  std::deque<Entry> entries_;
  std::uint64_t first_;
  /// The number of the first entry of each stored row. A row stays until all of its entries have been dropped.
  std::deque<std::uint64_t> rows_;
};

}  // namespace berth
