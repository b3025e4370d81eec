#include "agent/drivers/container/kernel_view.h"

#include <sys/klog.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <map>

#include "agent/kernel/process_table.h"
#include "model/text.h"
#include "net/listeners.h"
#include "os/directories.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// The lines of /proc/PID/cgroup that name the container. If there are none, that id is another process here.
std::vector<std::string> cgroups_of(const api::Container& container) {
  std::vector<std::string> lines = split(read_file(fmt::format("/proc/{}/cgroup", container.pid)).value_or(""), '\n');
  std::erase_if(lines, [&](const std::string& line) { return line.find(container.id) == std::string::npos; });
  return lines;
}

/// The counters in a file of the container's memory cgroup, which has one name under cgroups v1 and another under v2.
std::map<std::string, std::int64_t> memory_counters(const api::Container& container, std::string_view v1_file,
                                                    std::string_view v2_file) {
  std::ifstream file;
  for (const std::string& line : cgroups_of(container)) {
    const std::size_t path = line.find('/');
    const bool v1 = line.find(":memory:") < path;
    if (path == std::string::npos || !(v1 || line.starts_with("0::"))) continue;
    file.open(fmt::format("/sys/fs/cgroup{}{}/{}", v1 ? "/memory" : "", line.substr(path), v1 ? v1_file : v2_file));
    break;
  }
  std::map<std::string, std::int64_t> counters;
  std::int64_t amount = 0;
  for (std::string key; file >> key >> amount;) counters[key] = amount;
  return counters;
}

/// Empty if the process has gone, or the agent may not look into it.
fs::path pid_namespace_of(pid_t pid) {
  std::error_code ignored;
  return fs::read_symlink(fmt::format("/proc/{}/ns/pid", pid), ignored);
}

bool has_variable(pid_t pid, const std::string& variable) {
  return std::ranges::count(split(read_file(fmt::format("/proc/{}/environ", pid)).value_or(""), '\0'), variable) > 0;
}

}  // namespace

std::optional<std::vector<std::string>> listeners_in(const api::Container& container, int port) {
  if (cgroups_of(container).empty()) return std::nullopt;
  return net::listeners_on(port, fmt::format("/proc/{}", container.pid));
}

pid_t visible_pid_of(const api::Container& container) { return cgroups_of(container).empty() ? 0 : container.pid; }

std::optional<int> memory_kills_in(const api::Container& container) {
  const auto counters = memory_counters(container, "memory.oom_control", "memory.events");
  const auto kills = counters.find("oom_kill");
  return kills != counters.end() ? std::optional(static_cast<int>(kills->second)) : std::nullopt;
}

std::optional<bool> kernel_logged_memory_kill(const api::Container& container) {
  constexpr int kReadAll = 3;  // See syslog(2). It gives the newest lines that fit.
  std::string log(1 << 20, '\0');
  const int size = klogctl(kReadAll, log.data(), static_cast<int>(log.size()));
  if (size < 0 || container.id.empty()) return std::nullopt;
  log.resize(size);
  return std::ranges::any_of(split(log, '\n'), [&](const std::string& line) {
    return line.find(container.id, line.find("oom-kill:constraint=CONSTRAINT_MEMCG")) != std::string::npos;
  });
}

std::set<pid_t> processes_of_command(const api::Container& container, pid_t first, const std::string& variable) {
  const fs::path inside = cgroups_of(container).empty() ? fs::path() : pid_namespace_of(container.pid);
  if (inside.empty()) return {};
  const ProcessTable table;
  const auto program = table.all().find(container.pid);
  if (program == table.all().end()) return {};

  std::vector<Process> candidates;
  std::set<pid_t> sessions;
  for (const auto& [pid, process] : table.all()) {
    // The session of the container's own program is spared, whatever else is true.
    if (process.zombie || process.session == program->second.session || pid_namespace_of(pid) != inside) continue;
    candidates.push_back(process);
    if (pid != first && !has_variable(pid, variable)) continue;
    sessions.insert(process.session);
    for (const Process& descendant : table.descendants(pid)) sessions.insert(descendant.session);
  }
  std::set<pid_t> found;
  for (const Process& process : candidates) {
    if (sessions.contains(process.session)) found.insert(process.pid);
  }
  return found;
}

void kill_command(const api::Container& container, pid_t first, const std::string& variable) {
  // A process may fork between being found and being killed, so the search is repeated.
  constexpr int kMostRounds = 4;
  std::set<pid_t> killed;
  bool found_any = true;
  for (int round = 0; round < kMostRounds && std::exchange(found_any, false); ++round) {
    for (const pid_t pid : processes_of_command(container, first, variable)) {
      if (killed.insert(pid).second && kill(pid, SIGKILL) == 0) found_any = true;
    }
  }
}

std::optional<Bytes> page_cache_of(const api::Container& container) {
  auto counters = memory_counters(container, "memory.stat", "memory.stat");
  if (counters.contains("total_cache")) return Bytes{counters["total_cache"] - counters["total_shmem"]};
  if (counters.contains("file")) return Bytes{counters["file"] - counters["shmem"]};
  return std::nullopt;
}

}  // namespace berth::agent
