#include "agent/logs/retired_logs.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "agent/logs/rotating_log.h"
#include "os/tree.h"

namespace berth::agent {
namespace {

constexpr std::array kFiles{kOlderLogFile, kLogFile};

}  // namespace

RetiredLogs::RetiredLogs(fs::path directory, Limits limits) : directory_(std::move(directory)), limits_(limits) {
  std::vector<std::pair<fs::file_time_type, fs::path>> found;
  std::error_code ignored;
  for (const fs::path& dir : entries_of(directory_)) found.emplace_back(fs::last_write_time(dir, ignored), dir);
  std::ranges::sort(found);
  for (const auto& [time, dir] : found) add(dir);
}

void RetiredLogs::take(const fs::path& pod_dir) {
  const fs::path dir = directory_ / pod_dir.filename();
  std::error_code ignored;
  // If the pod has no log, an earlier agent may have moved it here just before dying, so what is here is kept.
  if (is_there(pod_dir / kLogFile)) std::ignore = remove_tree(dir);
  if (!make_directory(dir)) return;
  for (const std::string_view file : kFiles) {
    // A pod may have put a directory of any size in its place.
    if (fs::is_regular_file(fs::symlink_status(pod_dir / file, ignored)))
      fs::rename(pod_dir / file, dir / file, ignored);
  }
  std::erase_if(kept_, [&](const Entry& entry) { return entry.dir.native() == dir.native(); });
  add(dir);
  enforce_limits();
}

void RetiredLogs::add(const fs::path& dir) {
  Bytes size;
  for (const std::string_view name : kFiles) {
    if (struct stat file{}; lstat((dir / name).c_str(), &file) == 0) size.value += file.st_size;
  }
  kept_.push_back({dir, size});
}

void RetiredLogs::enforce_limits() {
  Bytes total;
  for (const Entry& entry : kept_) total.value += entry.size.value;
  for (; kept_.size() > limits_.pods || total > limits_.size; kept_.pop_front()) {
    std::ignore = remove_tree(kept_.front().dir);
    total.value -= kept_.front().size.value;
  }
}

}  // namespace berth::agent
