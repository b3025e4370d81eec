#include "os/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

namespace berth::agent {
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

tl::unexpected<Error> cannot(std::string_view action, std::string_view subject) {
  return fail(ErrorCode::Unavailable, "cannot {} {}: {}", action, subject, std::generic_category().message(errno));
}

Descriptor open_file(const fs::path& path, int flags) {
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC, 0600));
}

bool write_all(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(file.get(), text.data(), text.size()));
    if (count < 0) return false;
    text.remove_prefix(count);
  }
  return true;
}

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

bool is_safe_name(std::string_view text) {
  constexpr std::size_t kLongest = 128;
  const auto allowed = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-'; };
  return !text.empty() && text.size() <= kLongest && std::ranges::all_of(text, allowed);
}

}  // namespace berth::agent
