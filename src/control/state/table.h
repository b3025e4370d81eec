#pragma once

#include <memory>
#include <vector>

#include "model/find_in.h"

namespace berth {

/// The base of each table of records in a cluster. A table also provides:
///
///     static Key key_of(const Record& record);
///     const Record* find_record(const Key& key) const;    // null where there is none
///     void set(const Key& key, Record* record);           // moves from the record; null erases
///
/// `set` keeps the table's indexes in step. Only Cluster calls it, so that every change is journaled.
template <class KeyType, class RecordType>
struct Table {
  using Key = KeyType;
  using Record = RecordType;

  /// A record as it was before a change; null where the change created it.
  struct Before {
    Key key;
    std::unique_ptr<Record> record;
    /// For pods: how many more were created straight after it, with the ids that follow.
    std::uint64_t followers = 0;
  };

  /// This table's part of the Journal, oldest first.
  std::vector<Before> undo_log;
};

/// Inserts the key into the set, or erases it.
template <class Set>
void set_member(Set& set, const typename Set::key_type& key, bool member) {
  if (member) {
    set.insert(set.end(), key);  // Ids rise, so a new one most often goes last.
  } else {
    set.erase(key);
  }
}

/// Adds 1 to the key's count, or takes 1 off. A count of 0 is not kept.
template <class Map>
void count_member(Map& counts, const typename Map::key_type& key, bool member) {
  const auto entry = counts.try_emplace(key, 0).first;
  entry->second += member ? 1 : -1;
  if (entry->second == 0) counts.erase(entry);
}

}  // namespace berth
