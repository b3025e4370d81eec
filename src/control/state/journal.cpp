#include "control/state/journal.h"

#include <algorithm>
#include <utility>

namespace berth {

std::size_t Journal::savepoint() {
  new_pods_above_ = serial_;
  return saved_size_ = size();
}

void Journal::list_into(Changes& changes) const {
  const auto list_table = []<class List>(std::string_view /*name*/, const auto& table, List& list) {
    list.reserve(table.undo_log.size());
    for (const auto& before : table.undo_log) list.emplace_back(before.key, table.find_record(before.key));
    constexpr auto kKey = &List::value_type::first;
    if (!std::ranges::is_sorted(list, {}, kKey)) std::ranges::sort(list, {}, kKey);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  };
  for_each_table(list_table, tables_, changes);
}

void Journal::clear() {
  for_each_table([](std::string_view /*name*/, auto& table) { std::exchange(table.undo_log, {}); }, tables_);
  std::exchange(order_, {});
  savepoint();
}

}  // namespace berth
