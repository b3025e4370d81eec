#include "os/beneath_steps.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <random>

#include "model/text.h"
#include "os/system_error.h"

namespace berth {
namespace {

constexpr std::array kErrorsOfThePath{ELOOP,     ENOTDIR, EISDIR, ENOENT, EEXIST, ENAMETOOLONG,
                                      ENOTEMPTY, ETXTBSY, EACCES, EMLINK, EXDEV};

Result<Descriptor> descend_one(const Descriptor& parent, const fs::path& path, MissingDirectories* missing) {
  const std::string name = path.filename();
  const auto open_it = [&] {
    return Descriptor(openat(parent.get(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  };
  Descriptor directory = open_it();
  bool made = false;
  if (!directory && errno == ENOENT && missing != nullptr) {
    made = mkdirat(parent.get(), name.c_str(), 0700) == 0;
    if (!made && errno != EEXIST) return cannot_at("make", path);
    directory = open_it();
  }
  if (!directory && (errno == ENOTDIR || errno == ELOOP))
    return invalid("{} is a symbolic link or a file, where a directory is needed", quote(path.native()));
  if (!directory) return cannot_at("open", path);
  if (made) {
    ++missing->made;
    if (!set_access(directory, missing->mode, missing->owner)) return cannot_at("set the owner and mode of", path);
  }
  return directory;
}

}  // namespace

tl::unexpected<Error> cannot_at(std::string_view action, const fs::path& path) {
  const int cause = errno;
  const bool of_the_path = std::ranges::find(kErrorsOfThePath, cause) != kErrorsOfThePath.end();
  return fail(of_the_path ? ErrorCode::Invalid : ErrorCode::Unavailable, "cannot {} {}: {}", action,
              quote(path.native()), std::generic_category().message(cause));
}

Result<fs::path> confined_path(const fs::path& relative) {
  if (relative.is_absolute()) return invalid("{} is an absolute path", quote(relative.native()));
  if (relative.native().find('\0') != std::string::npos) return invalid("{} is not a path", quote(relative.native()));
  fs::path plain;
  for (const fs::path& name : relative) {
    if (name == "..") return invalid("{} has \"..\" in it", quote(relative.native()));
    if (!name.empty() && name != ".") plain /= name;
  }
  return plain;
}

Result<Descriptor> descend(const Descriptor& from, const fs::path& relative, MissingDirectories* missing) {
  const Result<fs::path> path = confined_path(relative);
  if (!path) return propagate(path);
  Result<Descriptor> directory = Descriptor(fcntl(from.get(), F_DUPFD_CLOEXEC, 0));
  if (!*directory) return cannot("open", "a directory");
  fs::path reached;
  for (const fs::path& name : *path) {
    directory = descend_one(*directory, reached /= name, missing);
    if (!directory) break;
  }
  return directory;
}

bool set_access(const Descriptor& file, mode_t mode, std::optional<Owner> owner) {
  return (!owner || fchown(file.get(), owner->user, owner->group) == 0) && fchmod(file.get(), mode & 01777) == 0;
}

Result<StagedFile> StagedFile::create(Descriptor parent, const fs::path& path) {
  thread_local std::mt19937_64 random(std::random_device{}());
  StagedFile staged;
  staged.parent_ = std::move(parent);
  staged.path_ = path;
  staged.temporary_name_ = fmt::format(".berth-{:016x}", random());
  staged.file_ = Descriptor(
      openat(staged.parent_.get(), staged.temporary_name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!staged.file_) return cannot_at("write", path);
  return staged;
}

StagedFile::~StagedFile() {
  if (file_) unlinkat(parent_.get(), temporary_name_.c_str(), 0);
}

Result<> StagedFile::commit(mode_t mode, std::optional<Owner> owner) {
  if (!set_access(file_, mode, owner)) return cannot_at("set the owner and mode of", path_);
  if (renameat(parent_.get(), temporary_name_.c_str(), parent_.get(), path_.filename().c_str()) != 0)
    return cannot_at("write", path_);
  file_ = Descriptor();
  return {};
}

}  // namespace berth
