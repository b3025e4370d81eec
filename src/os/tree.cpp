#include "os/tree.h"

#include <dirent.h>
#include <fcntl.h>

#include <memory>
#include <string>

#include "os/descriptor.h"
#include "os/system_error.h"

namespace berth {
namespace {

/// A directory that the walk is inside.
struct Level {
  std::string name;
  std::pair<dev_t, ino_t> identity;
  /// The directories in it that are still to be entered.
  std::vector<std::string> waiting;
};

Descriptor open_directory(int parent, const char* name) {
  return Descriptor(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

std::pair<dev_t, ino_t> identity_of(const Descriptor& directory) {
  struct stat status {};
  fstat(directory.get(), &status);
  return {status.st_dev, status.st_ino};
}

/// Returns whether the entry is a directory.
bool visit_entry(int parent, const char* name, const TreeVisitor& visitor) {
  struct stat status {};
  if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
  if (visitor.on_entry) visitor.on_entry(parent, name, status);
  return S_ISDIR(status.st_mode);
}

/// Returns the names of those that are directories.
std::vector<std::string> visit_entries(const Descriptor& directory, const TreeVisitor& visitor) {
  std::vector<std::string> directories;
  const int copy = fcntl(directory.get(), F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return directories;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(copy), closedir);
  if (!listing) close(copy);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != ".." && visit_entry(directory.get(), entry->d_name, visitor))
      directories.emplace_back(name);
  }
  return directories;
}

}  // namespace

bool walk_tree(const fs::path& root, const TreeVisitor& visitor) {
  if (!visit_entry(AT_FDCWD, root.c_str(), visitor)) return true;
  // The first level stands for the working directory, to which `root` is relative.
  std::vector<Level> levels{{.waiting = {root.native()}}};
  Descriptor current(AT_FDCWD);
  while (levels.size() > 1 || !levels.back().waiting.empty()) {
    std::string name;
    if (std::vector<std::string>& waiting = levels.back().waiting; !waiting.empty()) {
      name = std::move(waiting.back());
      waiting.pop_back();
      Descriptor child = open_directory(current.get(), name.c_str());
      if (std::vector<std::string> below = visit_entries(child, visitor); !below.empty()) {
        levels.push_back({std::move(name), identity_of(child), std::move(below)});
        current = std::move(child);
        continue;
      }
    } else {
      name = std::move(levels.back().name);
      levels.pop_back();
      current = levels.size() == 1 ? Descriptor(AT_FDCWD) : open_directory(current.get(), "..");
      if (levels.size() > 1 && identity_of(current) != levels.back().identity) return false;
    }
    if (visitor.after_directory) visitor.after_directory(current.get(), name.c_str());
  }
  return true;
}

Result<> remove_tree(const fs::path& root) {
  int first_error = 0;
  const auto remove = [&](int parent, const char* name, int flags) {
    if (unlinkat(parent, name, flags) != 0 && errno != ENOENT && first_error == 0) first_error = errno;
  };
  const auto remove_or_unlock = [&](int parent, const char* name, const struct stat& status) {
    if (!S_ISDIR(status.st_mode)) return remove(parent, name, 0);
    if ((status.st_mode & S_IRWXU) != S_IRWXU) fchmodat(parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW);
  };
  const bool finished =
      walk_tree(root, {remove_or_unlock, [&](int parent, const char* name) { remove(parent, name, AT_REMOVEDIR); }});
  errno = finished ? first_error : EBUSY;
  return errno == 0 ? Result<>() : cannot("delete", root.string());
}

}  // namespace berth
