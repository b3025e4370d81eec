#include "agent/pod/kept_directories.h"

#include "agent/safe_name.h"

namespace berth::agent {
namespace {

constexpr Duration kKeptFor = 1h;
constexpr Duration kSweepEvery = 5min;

std::vector<fs::path> sticky_parts_of(const fs::path& dir) {
  std::vector<fs::path> parts = entries_of(dir);
  std::erase_if(parts, [](const fs::path& part) { return part.stem() != "work" && part.filename() != "scratch"; });
  return parts;
}

void move_parts(const fs::path& from, const fs::path& to) {
  if (!make_directory(to)) return;
  std::error_code ignored;
  for (const fs::path& part : sticky_parts_of(from)) fs::rename(part, to / part.filename(), ignored);
}

bool is_sticky(const PodOrder& order) {
  return order.pod->sticky && is_safe_name(project_in(order.deployment)) && is_safe_name(name_in(order.deployment));
}

}  // namespace

KeptDirectories::KeptDirectories(net::Loop& loop, DataDir& data) : data_(data), timer_(loop) { delete_old(); }

fs::path KeptDirectories::place_of(const PodOrder& order) const {
  return data_.kept() / fmt::format("{}.{}.{}.{}", project_in(order.deployment), name_in(order.deployment),
                                    order.serial, order.replica);
}

void KeptDirectories::keep(const PodOrder& order, const fs::path& pod_dir) {
  if (!is_sticky(order) || sticky_parts_of(pod_dir).empty()) return;
  if (is_there(place_of(order))) std::ignore = data_.discard(place_of(order));
  move_parts(pod_dir, place_of(order));
}

void KeptDirectories::hand_over(const PodOrder& order, const fs::path& pod_dir) {
  if (!is_sticky(order) || !is_there(place_of(order)) || !sticky_parts_of(pod_dir).empty()) return;
  move_parts(place_of(order), pod_dir);
  std::ignore = data_.discard(place_of(order));
}

void KeptDirectories::delete_old() {
  timer_.set(kSweepEvery, [this] { delete_old(); });
  for (const fs::path& kept : entries_of(data_.kept())) {
    std::error_code ignored;
    if (fs::last_write_time(kept, ignored) < fs::file_time_type::clock::now() - kKeptFor)
      std::ignore = data_.discard(kept);
  }
}

}  // namespace berth::agent
