#include "agent/drivers/strays.h"

#include <csignal>

#include "agent/metering/process_table.h"

namespace berth::agent {
namespace {

bool works_in(pid_t pid, const fs::path& dir) {
  std::error_code ignored;
  return fs::read_symlink(fmt::format("/proc/{}/cwd", pid), ignored).native().starts_with(dir.native() + '/');
}

bool is_marked(pid_t pid, const fs::path& dir) {
  const auto environment = read_file(fmt::format("/proc/{}/environ", pid));
  if (!environment) return false;
  // A process shows no environment while it starts another program, and while it ends.
  if (environment->empty()) return works_in(pid, dir);
  return ('\0' + *environment).find(fmt::format("{0}{1}={2}{0}", '\0', kMarkVariable, dir.string())) !=
         std::string::npos;
}

/// The session finds those that have rewritten their environment, and the mark those that have left the session.
bool is_stray(const Process& process, const Trail& trail) {
  const bool in_session = trail.session != 0 && process.session == trail.session;
  return (in_session && (trail.fresh || works_in(process.pid, trail.dir))) || is_marked(process.pid, trail.dir);
}

}  // namespace

bool kill_strays(const Trail& trail) {
  bool found = false;
  const ProcessTable processes;
  for (const auto& [pid, process] : processes.all()) {
    if (!process.zombie && is_stray(process, trail) && kill(pid, SIGKILL) == 0) found = true;
  }
  return found;
}

}  // namespace berth::agent
