#pragma once

#include <optional>
#include <string>

#include "model/result.h"
#include "os/descriptor.h"
#include "os/directories.h"
#include "os/owner.h"

// The steps that `os/beneath.h` is made of, for a caller that writes many files or large ones.
namespace berth {

/// Like `cannot`, but `ErrorCode::Invalid` where `errno` blames the path or what is at it, and not the disk.
[[nodiscard]] tl::unexpected<Error> cannot_at(std::string_view action, const fs::path& path);

/// The path without `.` and spare slashes. Refuses `..`, an absolute path and a null character.
[[nodiscard]] Result<fs::path> confined_path(const fs::path& relative);

/// How `descend` makes the directories that are missing, and how many it has made.
struct MissingDirectories {
  std::optional<Owner> owner;
  mode_t mode = 0755;
  std::int64_t made = 0;
};

/// Opens a directory below `from`, following no link. With a null `missing`, it makes nothing.
[[nodiscard]] Result<Descriptor> descend(const Descriptor& from, const fs::path& relative, MissingDirectories* missing);

/// Sets the owner and the mode, less its setuid and setgid bits. On failure `errno` says why.
[[nodiscard]] bool set_access(const Descriptor& file, mode_t mode, std::optional<Owner> owner);

/// A file that is written under a temporary name, and removed unless it is committed.
class StagedFile {
 public:
  /// `parent` is the directory that holds `path`, of which the rest is only for messages.
  [[nodiscard]] static Result<StagedFile> create(Descriptor parent, const fs::path& path);
  StagedFile(StagedFile&&) noexcept = default;
  ~StagedFile();

  [[nodiscard]] const Descriptor& file() const { return file_; }
  /// Puts the file in place of whatever has its name, other than a directory. A link is replaced, and not followed.
  [[nodiscard]] Result<> commit(mode_t mode, std::optional<Owner> owner);

 private:
  StagedFile() = default;

  Descriptor parent_;
  Descriptor file_;
  fs::path path_;
  std::string temporary_name_;
};

}  // namespace berth
