#pragma once

#include <cstddef>
#include <deque>

#include "model/quantity.h"
#include "os/directories.h"

namespace berth::agent {

/// Keeps the output of the pods that went last, in a directory for each. The oldest go first.
class RetiredLogs {
 public:
  struct Room {
    std::size_t pods = 0;
    Bytes size;
  };
  static constexpr Room kRoom{1000, {256 << 20}};

  /// Reads the directory, which it never does again.
  explicit RetiredLogs(fs::path directory, Room room = kRoom);

  /// Moves a pod's logs here, in place of those of an earlier pod of its name.
  void take(const fs::path& pod_dir);

 private:
  struct Entry {
    fs::path dir;
    Bytes size;
  };

  void add(const fs::path& dir);
  void make_room();

  fs::path directory_;
  Room room_;
  /// Oldest first.
  std::deque<Entry> kept_;
};

}  // namespace berth::agent
