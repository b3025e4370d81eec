#pragma once

#include <sys/stat.h>

#include <functional>

#include "model/result.h"
#include "os/directories.h"

// Walking and removing trees that a pod has made, which may be of any depth. These do not recurse, build no paths, hold
// three descriptors at most, and follow no symbolic link. They are safe on any thread.
namespace berth {

/// An entry is given as the descriptor of its directory and its name, for `unlinkat` and its kin. Either may be null.
struct TreeVisitor {
  /// For every entry, and for a directory before it is read.
  std::function<void(int parent, const char* name, const struct stat& status)> on_entry;
  /// For a directory, after all that is in it.
  std::function<void(int parent, const char* name)> after_directory;
};

/// Visits `root` and everything below it, and passes over what cannot be read. Returns false if it gave up, because a
/// directory was moved while the walk was inside it.
bool walk_tree(const fs::path& root, const TreeVisitor& visitor);

/// Removes `root` and everything below it, even in directories without write permission. It need not exist.
[[nodiscard]] Result<> remove_tree(const fs::path& root);

}  // namespace berth
