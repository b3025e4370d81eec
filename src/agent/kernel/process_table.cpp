#include "agent/kernel/process_table.h"

#include <cstdlib>

#include "model/text.h"
#include "os/directories.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

std::optional<Process> read_process(pid_t pid) {
  // Counted from the field after the program's name, which may itself hold spaces and brackets. See proc(5).
  enum Field { kState = 0, kParent = 1, kSession = 3, kFirstTime = 11, kLastTime = 14 };
  const std::string stat = read_file(fmt::format("/proc/{}/stat", pid)).value_or("");
  const std::vector<std::string> fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
  if (fields.size() <= kLastTime) return std::nullopt;
  const auto number = [&](int field) { return to_integer(fields[field]).value_or(0); };
  std::int64_t ticks = 0;
  for (int field = kFirstTime; field <= kLastTime; ++field) ticks += number(field);
  return Process{.pid = pid,
                 .parent = static_cast<pid_t>(number(kParent)),
                 .session = static_cast<pid_t>(number(kSession)),
                 .zombie = fields[kState] == "Z",
                 .cpu_time = from_ticks(ticks)};
}

std::int64_t resident(pid_t pid) {
  const std::string status = read_file(fmt::format("/proc/{}/status", pid)).value_or("");
  return size_in(status, "RssAnon").value + size_in(status, "RssShmem").value;
}

std::int64_t proportional(pid_t pid) {
  const auto rollup = read_file(fmt::format("/proc/{}/smaps_rollup", pid));
  return rollup ? size_in(*rollup, "Pss_Anon").value + size_in(*rollup, "Pss_Shmem").value : resident(pid);
}

}  // namespace

ProcessTable::ProcessTable() {
  for (const fs::path& entry : entries_of("/proc")) {
    const auto pid = to_integer(entry.filename().native());
    const auto process = pid ? read_process(static_cast<pid_t>(*pid)) : std::nullopt;
    if (!process) continue;
    processes_.emplace(process->pid, *process);
    children_.emplace(process->parent, process->pid);
  }
}

std::vector<Process> ProcessTable::descendants(pid_t root) const {
  std::vector<Process> found;
  const auto add_children = [&](pid_t parent) {
    for (auto [child, end] = children_.equal_range(parent); child != end; ++child) {
      // The table is not read at one instant, so a reused id could form a cycle.
      if (child->second != root) found.push_back(processes_.at(child->second));
    }
  };
  add_children(root);
  std::size_t next = 0;
  while (next < found.size()) add_children(found[next++].pid);
  return found;
}

const SocketTraffic& ProcessTable::tcp_traffic() const {
  if (!tcp_traffic_) tcp_traffic_ = read_tcp_traffic();
  return *tcp_traffic_;
}

Bytes memory_of(const std::vector<Process>& processes) {
  // The proportional size costs a walk of the page tables, and a single process shares with no other of its pod.
  if (processes.size() == 1) return {resident(processes.front().pid)};
  Bytes total;
  for (const Process& process : processes) total.value += proportional(process.pid);
  return total;
}

Bytes size_in(std::string_view text, std::string_view key) {
  const std::size_t found = text.find(std::string(key) + ':');
  if (found == std::string_view::npos) return {};
  const std::string_view rest = text.substr(found + key.size() + 1);
  return {to_integer(trim(rest.substr(0, rest.find("kB")))).value_or(0) * 1024};
}

Duration from_ticks(std::int64_t ticks) { return Duration(ticks * 1000 / sysconf(_SC_CLK_TCK)); }

}  // namespace berth::agent
