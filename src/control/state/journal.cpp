#include "control/state/journal.h"

#include <algorithm>
#include <utility>

namespace berth {

std::size_t Journal::savepoint() {
  new_pods_above_ = serial_;
  return saved_size_ = size();
}

void Journal::list_into(Changes& changes) const {
  const auto list_table = []<class ATable, class List>(std::string_view /*name*/, const ATable& table, List& list) {
    if constexpr (!std::is_same_v<ATable, PodTable>) {
      for (const auto& before : table.undo_log) list.emplace_back(before.key, table.find_record(before.key));
      std::ranges::sort(list, {}, &List::value_type::first);
      list.erase(std::unique(list.begin(), list.end()), list.end());
    }
  };
  for_each_table(list_table, tables_, changes);
}

void Journal::visit_pods(const std::function<void(PodId, const Pod*)>& visit) const {
  std::vector<std::pair<PodId, PodId>> ranges;
  ranges.reserve(tables_.pods.undo_log.size());
  for (const auto& before : tables_.pods.undo_log) ranges.emplace_back(before.key, before.key + before.followers);
  std::ranges::sort(ranges);
  PodId next = 0;
  for (const auto& [first, last] : ranges) {
    for (next = std::max(next, first); next <= last; ++next) visit(next, tables_.pods.find_record(next));
  }
}

std::size_t Journal::count_records() const {
  std::size_t count = size();
  for (const auto& before : tables_.pods.undo_log) count += before.followers;
  return count;
}

void Journal::clear() {
  for_each_table([](std::string_view /*name*/, auto& table) { std::exchange(table.undo_log, {}); }, tables_);
  std::exchange(order_, {});
  savepoint();
}

}  // namespace berth
