#include "agent/artifacts/artifact_cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "os/system_error.h"
#include "os/tree.h"

namespace berth::agent {
namespace {

/// A file's time of modification is the time of its last use. The kernel's own stamps are too coarse to order by.
void mark_artifact_used(const Descriptor& file) {
  std::error_code ignored;
  fs::last_write_time(path_of(file), fs::file_time_type::clock::now(), ignored);
}

}  // namespace

ArtifactCache::ArtifactCache(fs::path directory, Bytes capacity)
    : directory_(std::move(directory)), capacity_(capacity) {
  // What cannot be removed only takes up room.
  std::ignore = remove_tree(directory_ / "scratch");
}

Result<Descriptor> ArtifactCache::obtain(const std::string& key, FetchControl& control, const Fill& fill) {
  if (key.empty()) return open_or_fill(key, fill);
  if (const Result<> claimed = claim(key, control); !claimed) return propagate(claimed);
  Result<Descriptor> file = open_or_fill(key, fill);
  const std::lock_guard lock(mutex_);
  claimed_.erase(key);
  released_.notify_all();
  return file;
}

Result<> ArtifactCache::with_scratch(const std::function<Result<>(const fs::path& directory)>& work) {
  if (Result<> made = make_private_directory(directory_ / "scratch"); !made) return made;
  std::string path = directory_ / "scratch" / "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return cannot("make", path);
  Result<> result = work(path);
  std::ignore = remove_tree(path);
  return result;
}

Result<> ArtifactCache::claim(const std::string& key, FetchControl& control) {
  std::unique_lock lock(mutex_);
  while (!claimed_.insert(key).second) {
    // The download that this waits for has its own limit on stalling.
    control.advance("waiting for another download of", {});
    released_.wait_for(lock, FetchControl::kCheckEvery);
    if (Result<> going = control.check(); !going) return going;
  }
  return {};
}

Result<Descriptor> ArtifactCache::open_or_fill(const std::string& key, const Fill& fill) {
  Descriptor file = key.empty() ? Descriptor() : open_file(directory_ / "files" / key, O_RDONLY);
  if (file) {
    mark_artifact_used(file);
    return file;
  }
  const Result<> filled = with_scratch([&](const fs::path& scratch) -> Result<> {
    const fs::path path = scratch / "download";
    file = open_file(path, O_RDWR | O_CREAT | O_EXCL);
    if (!file) return cannot("write", path.native());
    if (Result<> written = fill(file); !written) return written;
    const Bytes size{lseek(file.get(), 0, SEEK_END)};
    if (lseek(file.get(), 0, SEEK_SET) != 0) return cannot("read", path.native());
    return key.empty() || size > capacity_ ? Result<>() : keep(path, file, key);
  });
  if (!filled) return propagate(filled);
  return file;
}

Result<> ArtifactCache::keep(const fs::path& path, const Descriptor& file, const std::string& key) {
  if (Result<> made = make_private_directory(directory_ / "files"); !made) return made;
  mark_artifact_used(file);
  // It is never verified again, so it must be whole after a loss of power.
  if (fsync(file.get()) != 0 || rename(path.c_str(), (directory_ / "files" / key).c_str()) != 0)
    return cannot("write", path.native());
  evict();
  return {};
}

void ArtifactCache::evict() {
  std::vector<std::tuple<time_t, long, off_t, fs::path>> files;
  for (const fs::path& path : entries_of(directory_ / "files")) {
    if (struct stat status{}; stat(path.c_str(), &status) == 0)
      files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size, path);
  }
  std::ranges::sort(files, std::greater());
  Bytes newer;
  for (const auto& [second, nanosecond, size, path] : files) {
    newer.value += size;
    if (newer > capacity_) unlink(path.c_str());
  }
}

}  // namespace berth::agent
