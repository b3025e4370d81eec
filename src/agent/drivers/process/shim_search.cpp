#include "agent/drivers/process/shim_search.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "agent/drivers/process/shim.h"
#include "model/text.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

fs::path control_link(pid_t pid) { return fmt::format("/proc/{}/fd/{}", pid, shim::kControlDescriptor); }

bool is_shim(pid_t pid) {
  return trim(read_file(fmt::format("/proc/{}/comm", pid)).value_or("")) == shim::kProcessName;
}

Descriptor open_fifo(const fs::path& path) {
  Descriptor pipe = open_file(path, O_WRONLY | O_NONBLOCK);
  if (!pipe || isfdtype(pipe.get(), S_IFIFO) == 1) return pipe;
  errno = ENOENT;
  return Descriptor();
}

std::vector<pid_t> all_shims() {
  std::vector<pid_t> shims;
  for (const fs::path& entry : entries_of("/proc")) {
    const auto pid = static_cast<pid_t>(to_integer(entry.filename().native()).value_or(0));
    if (pid > 0 && is_shim(pid)) shims.push_back(pid);
  }
  return shims;
}

}  // namespace

Descriptor open_control_pipe(const fs::path& pod_dir) { return open_fifo(pod_dir / shim::kControlFile); }

Descriptor open_control_pipe_of(pid_t shim) { return open_fifo(control_link(shim)); }

std::map<fs::path, pid_t> shims_without_fifo(const fs::path& pods) {
  const std::string deleted = fmt::format("{} (deleted)", shim::kControlFile);
  std::map<fs::path, pid_t> found;
  for (const pid_t pid : all_shims()) {
    std::error_code ignored;
    const fs::path fifo = fs::read_symlink(control_link(pid), ignored);
    if (fifo.filename() != deleted || fifo.parent_path().parent_path() != pods) continue;
    // In another mount namespace the same path may be another agent's.
    if (fs::equivalent(fmt::format("/proc/{}/root{}", pid, pods.native()), pods, ignored))
      found[fifo.parent_path()] = pid;
  }
  return found;
}

pid_t recorded_shim(const fs::path& pod_dir) {
  const std::string line = read_file(pod_dir / shim::kShimPidFile).value_or("");
  return line.ends_with('\n') ? static_cast<pid_t>(to_integer(trim(line)).value_or(0)) : 0;
}

pid_t shim_reading(const Descriptor& pipe, pid_t likely) {
  struct stat ours {};
  if (fstat(pipe.get(), &ours) != 0) return 0;
  const auto reads = [&](pid_t pid) {
    struct stat theirs {};
    return stat(control_link(pid).c_str(), &theirs) == 0 && theirs.st_dev == ours.st_dev &&
           theirs.st_ino == ours.st_ino;
  };
  if (is_shim(likely) && reads(likely)) return likely;
  for (const pid_t pid : all_shims()) {
    if (reads(pid)) return pid;
  }
  return 0;
}

}  // namespace berth::agent
