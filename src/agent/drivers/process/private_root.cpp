#include "agent/drivers/process/private_root.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "model/text.h"

namespace berth::agent {
namespace {

bool is_below(const fs::path& path, const fs::path& directory) {
  return path != directory && std::ranges::mismatch(directory, path).in1 == directory.end();
}

}  // namespace

Result<PrivateRoot> PrivateRoot::plan(const std::vector<Bind>& mounts, const fs::path& stage) {
  PrivateRoot root;
  if (mounts.empty()) return root;
  std::vector<Bind> resolved = mounts;
  std::error_code ignored;
  for (Bind& bind : resolved) bind.target = (fs::weakly_canonical(bind.target, ignored) / "").parent_path();
  for (const Bind& bind : resolved) {
    const auto is_within = [&](const Bind& other) { return is_below(other.target, bind.target); };
    if (bind.target.size() < 2 || std::ranges::any_of(resolved, is_within))
      return invalid("a process cannot have a mount at the root, or within another, as at {}", quote(bind.target));
  }
  root.stage_ = stage;
  root.rebuild("/", resolved);
  for (const Bind& bind : resolved) root.add_mount(bind.source, bind.target, bind.readonly);
  return root;
}

void PrivateRoot::rebuild(const fs::path& directory, const std::vector<Bind>& mounts) {
  struct stat status {};
  const mode_t mode = stat(directory.c_str(), &status) == 0 ? status.st_mode & 07777 : 0755;
  steps_.push_back({Step::Kind::Directory, "", stage_ + directory.string(), mode});
  std::set<fs::path> on_the_way;
  for (const Bind& bind : mounts) {
    if (is_below(bind.target, directory))
      on_the_way.insert(directory / *fs::path(bind.target).lexically_relative(directory).begin());
  }
  std::error_code ignored;
  for (const fs::path& entry : entries_of(directory)) {
    if (on_the_way.contains(entry)) continue;
    if (fs::is_symlink(entry, ignored)) {
      steps_.push_back({Step::Kind::Link, fs::read_symlink(entry, ignored), stage_ + entry.string()});
    } else {
      add_mount(entry, entry, /*readonly=*/false);
    }
  }
  for (const fs::path& next : on_the_way) {
    if (std::ranges::count(mounts, next.string(), &Bind::target) == 0) rebuild(next, mounts);
  }
}

void PrivateRoot::add_mount(const fs::path& source, const fs::path& path, bool readonly) {
  std::error_code ignored;
  const mode_t type = fs::is_directory(source, ignored) ? S_IFDIR : S_IFREG;
  steps_.push_back({Step::Kind::Mount, source, stage_ + path.string(), type, readonly});
}

bool PrivateRoot::enter() const {
  if (steps_.empty()) return true;
  const auto take = [](const Step& step) {
    const char* target = step.target.c_str();
    if (step.kind == Step::Kind::Link) return symlink(step.source.c_str(), target) == 0;
    if (step.kind == Step::Kind::Directory)
      return (mkdir(target, 0) == 0 || errno == EEXIST) && chmod(target, step.mode) == 0;
    return (step.mode == S_IFDIR ? mkdir(target, 0) : mknod(target, S_IFREG, 0)) == 0 &&
           mount(step.source.c_str(), target, nullptr, MS_BIND | MS_REC, nullptr) == 0 &&
           (!step.readonly || mount(nullptr, target, nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY, nullptr) == 0);
  };
  // The stage is unbindable, or it would be copied into itself with the directory that holds it.
  return unshare(CLONE_NEWNS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
         mount("berth", stage_.c_str(), "tmpfs", 0, "size=16m") == 0 &&
         mount(nullptr, stage_.c_str(), nullptr, MS_UNBINDABLE, nullptr) == 0 && std::ranges::all_of(steps_, take) &&
         chroot(stage_.c_str()) == 0;
}

}  // namespace berth::agent
