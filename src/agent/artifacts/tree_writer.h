#pragma once

#include <ctime>
#include <functional>
#include <span>

#include "agent/artifacts/artifact_request.h"
#include "agent/artifacts/fetch_control.h"
#include "os/beneath_steps.h"

namespace berth::agent {

/// Writes an artifact's files at its path, within the limits. Names are relative to that path and are not trusted.
/// A file or a link replaces a file or a link of the same name, and nothing is ever written through a link.
class TreeWriter {
 public:
  /// Fills some of the buffer and returns how much, or 0 at the end.
  using Source = std::function<Result<std::size_t>(std::span<char> buffer)>;

  /// Makes the directory that the files go in.
  [[nodiscard]] static Result<TreeWriter> open(const ArtifactRequest& request, FetchControl& control);

  /// With `as_file`, the one file takes the request's name, directories are passed over, and anything more is refused.
  [[nodiscard]] Result<> add_file(const fs::path& name, mode_t mode, const Source& source,
                                  std::optional<std::time_t> modified = {});
  [[nodiscard]] Result<> copy_file(const fs::path& name, mode_t mode, const Descriptor& from);
  [[nodiscard]] Result<> add_directory(const fs::path& name, mode_t mode);
  [[nodiscard]] Result<> add_symbolic_link(const fs::path& name, const fs::path& target);
  [[nodiscard]] Result<> add_hard_link(const fs::path& name, const fs::path& target);
  /// For an entry that is left out. Fails if the fetch must end.
  [[nodiscard]] Result<> skip() const { return control_.check(); }
  /// Fails if `as_file` asked for a file and there was none.
  [[nodiscard]] Result<> finish() const;

 private:
  TreeWriter(const ArtifactRequest& request, FetchControl& control, Descriptor top);

  /// Counts one more entry, and opens the directory that is to hold it.
  [[nodiscard]] Result<Descriptor> parent_for(const fs::path& name);
  /// The same, and removes the file or link that has the name.
  [[nodiscard]] Result<Descriptor> parent_for_link(const fs::path& name);
  [[nodiscard]] Result<> fill(const Descriptor& file, const fs::path& name, const Source& source);
  [[nodiscard]] Result<> count(std::int64_t bytes, std::int64_t files);

  const ArtifactRequest& request_;
  FetchControl& control_;
  Descriptor top_;
  MissingDirectories parents_;
  Bytes size_;
  std::int64_t files_ = 0;
  std::vector<char> buffer_;
};

}  // namespace berth::agent
