#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "control/state/tables.h"

namespace berth {

/// The changes to a cluster's tables since its last commit. It tells the store what to write, and can undo them.
/// The old records are in each table's `undo_log`; this keeps their order across tables.
class Journal {
 public:
  /// `serial` is the last id that the cluster has given out. Both must outlive the journal.
  Journal(Tables& tables, const std::uint64_t& serial) : tables_(tables), serial_(serial), new_pods_above_(serial) {}

  [[nodiscard]] std::size_t size() const { return order_.size(); }

  /// To be called before a record is set or erased. `before` is null where it is being created.
  template <class ATable>
  void remember(ATable& table, const typename ATable::Key& key, const typename ATable::Record* before) {
    using Record = typename ATable::Record;
    auto* last = size() > saved_size_ && order_.back() == &table ? &table.undo_log.back() : nullptr;
    if constexpr (std::is_same_v<Record, Pod>) {
      if (before != nullptr && key > new_pods_above_) return;
      if (before == nullptr && last != nullptr && !last->record && key == last->key + last->followers + 1)
        return void(++last->followers);
    } else {
      new_pods_above_ = serial_;
    }
    // Undoing a change to a record also undoes the changes to it that came straight after.
    if (last != nullptr && last->key == key) return;
    table.undo_log.push_back({key, before == nullptr ? nullptr : std::make_unique<Record>(*before)});
    order_.push_back(&table);
  }

  /// Returns a size that `undo_to` can return to.
  std::size_t savepoint();

  /// Calls `apply(table, key, old record or null)` for each change after the savepoint, latest first.
  template <class Apply>
  void undo_to(std::size_t savepoint, Apply apply) {
    const auto undo_last = [&](std::string_view /*name*/, auto& table) {
      if (order_.back() != &table) return;
      const auto& last = table.undo_log.back();
      if constexpr (std::is_integral_v<decltype(last.key)>) {
        for (std::uint64_t follower = last.followers; follower > 0; --follower)
          apply(table, last.key + follower, decltype(last.record.get())());
      }
      apply(table, last.key, last.record.get());
      table.undo_log.pop_back();
    };
    for (; size() > savepoint; order_.pop_back()) for_each_table(undo_last, tables_);
  }

  /// Lists each changed record but the pods once, in order of key.
  void list_into(Changes& changes) const;
  /// Visits each changed pod once, in order of id. An erased one is null.
  void visit_pods(const std::function<void(PodId, const Pod*)>& visit) const;
  /// At least as many as the records that have changed.
  [[nodiscard]] std::size_t count_records() const;
  /// Forgets every change, and frees its memory.
  void clear();

 private:
  Tables& tables_;
  const std::uint64_t& serial_;
  /// The table of each change, oldest first.
  std::vector<const void*> order_;
  /// The size at the last savepoint.
  std::size_t saved_size_ = 0;
  /// Pods above this id were created since the last savepoint, and since the last change to another kind of record.
  /// Any undoing erases them first, so their later changes need not be remembered. So a large deploy's
  /// journal is short.
  PodId new_pods_above_;
};

}  // namespace berth
