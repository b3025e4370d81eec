#include "agent/drivers/process/orphans.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "agent/kernel/process_table.h"
#include "os/whole_file.h"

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

/// Both tests are needed: a process may have rewritten its environment, or left the session.
bool is_orphan(const Process& process, const OrphanSearch& search) {
  const bool in_session = search.session != 0 && process.session == search.session;
  return (in_session && (search.shim_just_died || works_in(process.pid, search.dir))) ||
         is_marked(process.pid, search.dir);
}

}  // namespace

bool kill_orphans(const OrphanSearch& search) {
  bool found = false;
  const ProcessTable processes;
  for (const auto& [pid, process] : processes.all()) {
    if (!process.zombie && is_orphan(process, search) && kill(pid, SIGKILL) == 0) found = true;
  }
  return found;
}

void kill_descendants() {
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    const std::vector<Process> left = ProcessTable().descendants(getpid());
    for (const Process& process : left) kill(process.pid, SIGKILL);
    if (!left.empty()) waitpid(-1, nullptr, 0);
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
}

}  // namespace berth::agent
