#include "os/directories.h"

#include <sys/stat.h>
#include <unistd.h>

#include "os/system_error.h"

namespace berth {
namespace {

Result<> make_with_mode(const fs::path& path, mode_t mode) {
  if (is_there(path)) return {};
  if (path.has_relative_path()) {
    if (auto made = make_directory(path.parent_path()); !made) return made;
  }
  // The umask may have taken some of the mode away.
  if (mkdir(path.c_str(), mode) != 0 || chmod(path.c_str(), mode) != 0)
    return cannot("make the directory", path.string());
  return {};
}

}  // namespace

Result<> make_directory(const fs::path& path) { return make_with_mode(path, 0711); }

Result<> make_private_directory(const fs::path& path) { return make_with_mode(path, 0700); }

std::vector<fs::path> entries_of(const fs::path& directory) {
  std::vector<fs::path> entries;
  std::error_code failure;
  for (fs::directory_iterator entry(directory, failure), end; !failure && entry != end; entry.increment(failure)) {
    entries.push_back(entry->path());
  }
  return entries;
}

bool is_there(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

}  // namespace berth
