#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <vector>

#include "agent/kernel/sockets.h"
#include "model/quantity.h"
#include "model/time.h"

namespace berth::agent {

struct Process {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t session = 0;
  bool zombie = false;
  /// Includes the CPU time of the children that it has waited for.
  Duration cpu_time{};
};

/// A snapshot of the machine's processes, read from /proc when it is constructed.
class ProcessTable {
 public:
  ProcessTable();

  [[nodiscard]] const std::map<pid_t, Process>& all() const { return processes_; }
  /// Parents before their children.
  [[nodiscard]] std::vector<Process> descendants(pid_t root) const;
  /// Read from the kernel at the first call.
  [[nodiscard]] const SocketTraffic& tcp_traffic() const;

 private:
  std::map<pid_t, Process> processes_;
  std::multimap<pid_t, pid_t> children_;
  mutable std::optional<SocketTraffic> tcp_traffic_;
};

/// The memory that the processes use, without the page cache. A page that several share is counted once.
[[nodiscard]] Bytes memory_of(const std::vector<Process>& processes);

/// The amount on the line `KEY: N kB` of a file in /proc, or 0.
[[nodiscard]] Bytes size_in(std::string_view text, std::string_view key);
/// The kernel's clock ticks as a time.
[[nodiscard]] Duration from_ticks(std::int64_t ticks);

}  // namespace berth::agent
