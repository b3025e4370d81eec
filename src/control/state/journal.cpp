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
    std::size_t changed = 0;
    for (const auto& before : table.undo_log) changed += 1 + before.followers;
    list.reserve(changed);
    for (const auto& before : table.undo_log) {
      list.emplace_back(before.key, table.find_record(before.key));
      if constexpr (std::is_integral_v<decltype(before.key)>) {
        for (auto key = before.key + 1; key <= before.key + before.followers; ++key)
          list.emplace_back(key, table.find_record(key));
      }
    }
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
