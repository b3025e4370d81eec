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
///     pods/NAME/      pod.json, work/, scratch/VOLUME/, the logs, and the driver's files
///     volumes/ID/     volume.json and VOLUME/
///     logs/NAME/      the logs of the pods that went last
///     trash/          what is being deleted
class DataDir {
 public:
  [[nodiscard]] static Result<std::unique_ptr<DataDir>> open(const fs::path& path);

  DataDir(fs::path root, Descriptor lock, Identity identity);

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] fs::path pods() const { return root_ / "pods"; }
  [[nodiscard]] fs::path volumes() const { return root_ / "volumes"; }
  [[nodiscard]] fs::path logs() const { return root_ / "logs"; }
  [[nodiscard]] const Identity& identity() const { return identity_; }

  /// An empty id leaves the cluster.
  [[nodiscard]] Result<> join(const std::string& cluster);
  /// Lets other users pass through, though not look around, so that a pod of theirs can reach its own directories.
  void admit_other_users() const;
  /// Takes the directory away at once, and deletes it off the loop, as it may be large.
  [[nodiscard]] Result<> discard(const fs::path& directory);
  /// Discards a pod's directory, but for its logs.
  [[nodiscard]] Result<> retire(const fs::path& pod_dir);

 private:
  void delete_later(fs::path path);

  fs::path root_;
  Descriptor lock_;
  Identity identity_;
  RetiredLogs retired_{logs()};
  /// The last deletion, which waits for the one before it.
  std::future<void> deleting_;
};

}  // namespace berth::agent
