#include "agent/drivers/process/cgroup.h"

#include <fcntl.h>

#include <algorithm>
#include <csignal>

#include "agent/drivers/process/shim.h"
#include "model/text.h"
#include "os/system_error.h"
#include "os/tree.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// Also removes the cgroups that a pod has made below it. Returns false while it is busy.
bool remove_cgroup(const fs::path& directory) {
  if (rmdir(directory.c_str()) == 0 || errno != EBUSY) return true;
  // `cgroup.kill` exists only in v2, since Linux 5.14.
  const bool killed = set_control(directory / "cgroup.kill", "1");
  walk_tree(directory, {.after_directory = [&](int parent, const char* name) {
              if (unlinkat(parent, name, AT_REMOVEDIR) == 0 || killed) return;
              for (const pid_t member : members_of(path_of(parent) / name)) kill(member, SIGKILL);
            }});
  return false;
}

int kills_counted_in(const fs::path& file) {
  constexpr std::string_view kKey = "oom_kill ";
  for (const std::string& line : split(read_file(file).value_or(""), '\n')) {
    if (line.starts_with(kKey)) return static_cast<int>(to_integer(line.substr(kKey.size())).value_or(0));
  }
  return 0;
}

}  // namespace

Cgroup Cgroup::of(const fs::path& pod_dir) {
  Cgroup cgroup;
  cgroup.record_ = pod_dir / shim::kCgroupFile;
  for (const fs::path directory : split(read_file(cgroup.record_).value_or(""), '\n')) {
    if (directory.filename().native().starts_with(kPrefix) && is_there(directory))
      cgroup.directories_.push_back(directory);
  }
  return cgroup;
}

Result<> Cgroup::record(const fs::path& pod_dir, const std::vector<fs::path>& directories) {
  std::string text;
  for (const fs::path& directory : directories) text += directory.native() + '\n';
  return replace_file(pod_dir / shim::kCgroupFile, text, Survives::Crash);
}

Result<std::vector<Descriptor>> Cgroup::open_member_files() const {
  std::vector<Descriptor> files;
  for (const fs::path& directory : directories_) {
    // Moving one thread, which only v1 offers, spares the kernel a lock that takes milliseconds.
    files.push_back(open_file(directory / (is_there(directory / "tasks") ? "tasks" : "cgroup.procs"), O_WRONLY));
    if (!files.back()) return cannot("enter the cgroup", directory.string());
  }
  return files;
}

int Cgroup::memory_kills() const {
  for (const fs::path& directory : directories_) {
    // The first file is v2's, and the second v1's.
    for (const char* name : {"memory.events", "memory.oom_control"}) {
      if (kill_counter_.empty() && is_there(directory / name)) kill_counter_ = directory / name;
    }
  }
  return kill_counter_.empty() ? 0 : kills_counted_in(kill_counter_);
}

bool Cgroup::remove() const {
  bool gone = true;
  for (const fs::path& directory : directories_) gone = remove_cgroup(directory) && gone;
  if (gone) unlink(record_.c_str());
  return gone;
}

std::vector<pid_t> members_of(const fs::path& directory) {
  std::vector<pid_t> members;
  for (const std::string& line : split(read_file(directory / "cgroup.procs").value_or(""), '\n')) {
    // A process in another PID namespace is listed as 0.
    if (const auto pid = to_integer(line).value_or(0); pid > 0) members.push_back(static_cast<pid_t>(pid));
  }
  return members;
}

bool is_root_cgroup(const fs::path& directory) { return !is_there(directory / "cgroup.type"); }

bool lists_controller(const fs::path& file, std::string_view controller) {
  return std::ranges::count(split(read_file(file).value_or(""), ' '), controller) > 0;
}

bool move_process(pid_t process, const fs::path& directory) {
  return set_control(directory / "cgroup.procs", std::to_string(process));
}

bool set_control(const fs::path& file, std::string_view value) {
  const Descriptor control = open_file(file, O_WRONLY | O_TRUNC);
  return control && write_all(control, value);
}

}  // namespace berth::agent
