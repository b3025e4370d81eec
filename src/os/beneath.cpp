#include "os/beneath.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>

#include "model/text.h"
#include "os/beneath_steps.h"
#include "os/system_error.h"

namespace berth {
namespace {

Result<Descriptor> descend_from_root(const fs::path& root, const fs::path& relative, MissingDirectories* missing) {
  const Descriptor top = open_file(root, O_RDONLY | O_DIRECTORY);
  if (!top) return cannot("open", printable(root.native()));
  return descend(top, relative, missing);
}

Result<Descriptor> open_parent_beneath(const fs::path& root, const fs::path& relative, MissingDirectories* missing) {
  if (const Result<fs::path> path = confined_path(relative); !path) return propagate(path);
  if (!relative.has_filename() || relative.filename() == ".")
    return invalid("{} is not the name of a file", quote(relative.native()));
  return descend_from_root(root, relative.parent_path(), missing);
}

/// A handle on the file for `path_of`, or an empty one if there is no file. Nothing is opened for reading or writing
/// before its type is known, since merely opening a device or a FIFO has effects.
Result<Descriptor> pin_regular_file(const Descriptor& parent, const fs::path& relative, struct stat& status) {
  Descriptor pinned(openat(parent.get(), relative.filename().c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  if (!pinned && errno == ENOENT) return pinned;
  if (!pinned || fstat(pinned.get(), &status) != 0) return cannot_at("open", relative);
  if (S_ISREG(status.st_mode)) return pinned;
  return invalid("{} is {}", quote(relative.native()),
                 S_ISLNK(status.st_mode) ? "a symbolic link" : "not a regular file");
}

Result<> overwrite_pinned(const Descriptor& pinned, const fs::path& relative, std::string_view text, mode_t mode,
                          std::optional<Owner> owner) {
  // An agent that is not root cannot otherwise write again to a file that it made read-only.
  if (geteuid() != 0) chmod(path_of(pinned).c_str(), (mode & 0777) | S_IWUSR);
  const Descriptor file = open_file(path_of(pinned), O_WRONLY | O_NONBLOCK);
  // Cut to length last, so that a reader never finds the file empty.
  if (!file || !set_access(file, mode, owner) || !write_all(file, text) || ftruncate(file.get(), std::ssize(text)) != 0)
    return cannot_at("write", relative);
  return {};
}

}  // namespace

Result<Descriptor> open_directory_beneath(const fs::path& root, const fs::path& relative, std::optional<Owner> owner,
                                          mode_t mode) {
  MissingDirectories missing{owner, mode};
  return descend_from_root(root, relative, &missing);
}

Result<> write_beneath(const fs::path& root, const fs::path& relative, std::string_view text, mode_t mode,
                       std::optional<Owner> owner, Replace how) {
  MissingDirectories missing{owner};
  Result<Descriptor> parent = open_parent_beneath(root, relative, &missing);
  if (!parent) return propagate(parent);
  struct stat status {};
  const Result<Descriptor> existing = pin_regular_file(*parent, relative, status);
  if (!existing) return propagate(existing);
  if (how == Replace::InPlace && *existing) {
    // Its other name may be outside the root.
    if (status.st_nlink > 1) return invalid("{} is a hard link", quote(relative.native()));
    return overwrite_pinned(*existing, relative, text, mode, owner);
  }
  Result<StagedFile> staged = StagedFile::create(std::move(*parent), relative);
  if (!staged) return propagate(staged);
  if (!write_all(staged->file(), text)) return cannot_at("write", relative);
  return staged->commit(mode, owner);
}

bool make_executable_beneath(const fs::path& root, const fs::path& relative) {
  struct stat status {};
  const Result<Descriptor> pinned =
      open_parent_beneath(root, relative, nullptr).and_then([&](const Descriptor& parent) {
        return pin_regular_file(parent, relative, status);
      });
  if (!pinned || !*pinned) return false;
  const mode_t wanted = (status.st_mode & 0777) | ((status.st_mode & 0444) >> 2);
  // A hard link's other name may be outside the root.
  return wanted == (status.st_mode & 0777) || (status.st_nlink == 1 && chmod(path_of(*pinned).c_str(), wanted) == 0);
}

Result<std::string> read_beneath(const fs::path& root, const fs::path& relative, std::size_t most) {
  const Result<Descriptor> parent = open_parent_beneath(root, relative, nullptr);
  if (!parent) return propagate(parent);
  struct stat status {};
  const Result<Descriptor> pinned = pin_regular_file(*parent, relative, status);
  if (!pinned) return propagate(pinned);
  if (!*pinned) return invalid("{} does not exist", quote(relative.native()));
  const Descriptor file = open_file(path_of(*pinned), O_RDONLY | O_NONBLOCK);
  if (!file) return cannot_at("read", relative);

  std::string text;
  std::array<char, 16384> block{};
  while (text.size() <= most) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(file.get(), block.data(), block.size()));
    if (size < 0) return cannot_at("read", relative);
    if (size == 0) return text;
    text.append(block.data(), size);
  }
  return invalid("{} is larger than the limit of {} bytes", quote(relative.native()), most);
}

}  // namespace berth
