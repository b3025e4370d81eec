#pragma once

#include <future>
#include <memory>
#include <string>

#include "agent/logs/retired_logs.h"
#include "agent/records.h"
#include "os/descriptor.h"
#include "os/directories.h"

namespace berth::agent {

/// An agent's directory, which no other agent can open for as long as this lives.
///
///     lock, identity.json
///     images.json     the images that it has pulled
///     inputs.json     what its pods' templates read
///     names.json      the services that its pods reach by name
///     artifacts/      downloads, by their checksums
///     pods/NAME/      pod.json, work/, scratch/VOLUME/, files/, the logs, and the driver's files
///     pods/NAME.TASK/ the same for a task, whose working directory and scratch volumes are in its pod's
///     kept/           the directories of sticky pods that have gone
///     volumes/ID/     volume.json and VOLUME/
///     logs/NAME/      the logs of the most recently removed pods
///     trash/          what is being deleted
class DataDir {
 public:
  /// Creates the directory if it is missing. Fails if another agent holds it, if it is of another format, or if its
  /// identity is damaged or lost.
  [[nodiscard]] static Result<std::unique_ptr<DataDir>> open(const fs::path& path);

  DataDir(fs::path root, Descriptor lock, Identity identity);

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] fs::path pods() const { return root_ / "pods"; }
  [[nodiscard]] fs::path volumes() const { return root_ / "volumes"; }
  [[nodiscard]] fs::path kept() const { return root_ / "kept"; }
  [[nodiscard]] fs::path logs() const { return root_ / "logs"; }
  [[nodiscard]] const Identity& identity() const { return identity_; }

  /// Stores the id of the cluster that the agent belongs to. An empty id means none.
  [[nodiscard]] Result<> join(const std::string& cluster);
  /// Lets other users traverse the directory without listing it, so that a pod that runs as another user can reach its
  /// own directories.
  void allow_traversal() const;
  /// Moves the directory to `trash/` at once, and deletes it on another thread, as it may be large.
  [[nodiscard]] Result<> discard(const fs::path& directory);
  /// Keeps a pod's logs under `logs/`, and discards the rest of its directory.
  [[nodiscard]] Result<> retire(const fs::path& pod_dir);

 private:
  void delete_later(fs::path path);

  fs::path root_;
  Descriptor lock_;
  Identity identity_;
  RetiredLogs retired_{logs()};
  /// The latest deletion. Each waits for the one before it.
  std::future<void> deleting_;
};

}  // namespace berth::agent
