#pragma once

#include <cstddef>
#include <deque>

#include "model/quantity.h"
#include "os/directories.h"

namespace berth::agent {

/// Keeps the logs of removed pods, in a directory for each. When a limit is passed, the oldest are deleted.
class RetiredLogs {
 public:
  struct Limits {
    std::size_t pods = 0;
    Bytes size;
  };
  static constexpr Limits kLimits{1000, {256 << 20}};

  /// Lists the directory once, and from then on tracks its contents in memory.
  explicit RetiredLogs(fs::path directory, Limits limits = kLimits);

  /// Moves a pod's logs here, in place of those of an earlier pod of its name.
  void take(const fs::path& pod_dir);

 private:
  struct Entry {
    fs::path dir;
    Bytes size;
  };

  void add(const fs::path& dir);
  void enforce_limits();

  fs::path directory_;
  Limits limits_;
  /// Oldest first.
  std::deque<Entry> kept_;
};

}  // namespace berth::agent
