#include "agent/drivers/process/limiter.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <algorithm>
#include <random>

#include "agent/drivers/process/cgroup.h"
#include "model/text.h"
#include "os/system_error.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// In microseconds. The kernel takes no quota outside these bounds.
constexpr std::int64_t kPeriod = 100'000;
constexpr std::int64_t kLeastQuota = 1'000;
constexpr std::int64_t kMostQuota = (std::int64_t{1} << 44) - 1;

Result<> set(const fs::path& file, std::string_view value) {
  return set_control(file, value) ? Result<>() : cannot("write", file.string());
}

Result<> make_cgroup(const fs::path& directory) {
  return mkdir(directory.c_str(), 0755) == 0 || errno == EEXIST ? Result<>() : cannot("make", directory.string());
}

/// Gives the children of a v2 cgroup the controller.
Result<> enable_for_children(const fs::path& parent, std::string_view controller) {
  const fs::path subtree = parent / "cgroup.subtree_control";
  if (lists_controller(subtree, controller)) return {};
  if (!is_root_cgroup(parent)) {
    const fs::path leaf = parent / kAgentCgroup;
    if (auto made = make_cgroup(leaf); !made) return made;
    constexpr int kRounds = 3;  // They may fork meanwhile.
    for (int round = 0; round < kRounds; ++round) {
      for (const pid_t member : members_of(parent)) move_process(member, leaf);
    }
  }
  return set(subtree, fmt::format("+{}", controller));
}

Result<> limit_memory(const fs::path& cgroup, bool unified, Bytes limit) {
  const std::string bytes = std::to_string(limit.value);
  if (auto done = set(cgroup / (unified ? "memory.max" : "memory.limit_in_bytes"), bytes); !done) return done;
  // A kernel that does not account for swap has neither file.
  std::ignore = unified ? set(cgroup / "memory.swap.max", "0") : set(cgroup / "memory.memsw.limit_in_bytes", bytes);
  return {};
}

Result<> limit_cpu(const fs::path& cgroup, bool unified, Millicores limit) {
  constexpr std::int64_t kPerMillicore = kPeriod / 1000;
  const std::int64_t quota = std::max(std::min(limit.value, kMostQuota / kPerMillicore) * kPerMillicore, kLeastQuota);
  if (unified) return set(cgroup / "cpu.max", fmt::format("{} {}", quota, kPeriod));
  if (auto done = set(cgroup / "cpu.cfs_period_us", std::to_string(kPeriod)); !done) return done;
  // v1 refuses a quota above that of an ancestor, which then is the limit.
  const fs::path file = cgroup / "cpu.cfs_quota_us";
  return set_control(file, std::to_string(quota)) || errno == EINVAL ? Result<>() : cannot("write", file.string());
}

}  // namespace

Limiter::Limiter(const fs::path& self, CgroupOrigin origin, std::string note)
    : memory_{"memory", given_cgroup(self, "memory", origin)},
      cpu_{"cpu", given_cgroup(self, "cpu", origin)},
      note_(std::move(note)) {
  const std::optional<OwnCgroup> own = own_cgroup(self, memory_.name);
  if (own && own->unified && own->directory.extension() == ".service") service_ = own->directory;
}

Limiter::~Limiter() {
  if (enabled_controllers_ && !service_.empty()) std::ignore = set(service_ / "cgroup.subtree_control", "-memory -cpu");
}

void Limiter::prepare(const fs::path& pod_dir, const Launch& launch) {
  const std::vector<const Controller*> needed = needed_by(launch);
  if (needed.empty()) return;
  // Agents that share a cgroup may have pods of one name.
  const std::string name =
      fmt::format("{}{}-{:08x}", Cgroup::kPrefix, pod_dir.filename().string(), std::random_device()());
  std::vector<fs::path> directories;
  for (const Controller* controller : needed) {
    if (controller->parent) directories.push_back(controller->parent->directory / name);
  }
  directories.erase(std::unique(directories.begin(), directories.end()), directories.end());
  const Result<> recorded = Cgroup::record(pod_dir, directories);
  for (const Controller* controller : needed) {
    const Result<> limited = recorded.and_then([&] { return limit(*controller, name, launch); });
    if (!limited) warn_once(*controller, limited.error());
  }
}

void Limiter::renew(const fs::path& pod_dir, const Launch& launch) {
  const Cgroup cgroup = Cgroup::of(pod_dir);
  for (const Controller* controller : needed_by(launch)) {
    for (const fs::path& directory : cgroup.directories()) {
      if (!controller->parent || !controller->parent->unified ||
          controller->parent->directory != directory.parent_path())
        continue;
      if (auto limited = limit(*controller, directory.filename(), launch); !limited)
        warn_once(*controller, limited.error());
    }
  }
}

std::vector<const Limiter::Controller*> Limiter::needed_by(const Launch& launch) const {
  std::vector<const Controller*> needed;
  if (launch.memory_limit.value > 0) needed.push_back(&memory_);
  if (launch.cpu_limit.value > 0) needed.push_back(&cpu_);
  return needed;
}

Result<> Limiter::limit(const Controller& controller, const fs::path& name, const Launch& launch) {
  if (!controller.parent) return propagate(controller.parent);
  const auto& [parent, unified] = *controller.parent;
  if (unified) {
    if (auto enabled = enable_for_children(parent, controller.name); !enabled) return enabled;
    enabled_controllers_ = true;
  }
  if (auto made = make_cgroup(parent / name); !made) return made;
  return &controller == &memory_ ? limit_memory(parent / name, unified, launch.memory_limit)
                                 : limit_cpu(parent / name, unified, launch.cpu_limit);
}

std::string Limiter::take_warning() {
  for (const Controller* controller : {&memory_, &cpu_}) {
    if (controller->parent) continue;
    warned_ = true;
    return warning(*controller, controller->parent.error());
  }
  return "";
}

std::string Limiter::warning(const Controller& controller, const Error& error) const {
  return fmt::format("cannot set limits, so processes may use more than they ask for ({}{}{}: {})", note_,
                     note_.empty() ? "" : "; ", controller.name, error.message);
}

void Limiter::warn_once(const Controller& controller, const Error& error) {
  if (!std::exchange(warned_, true)) spdlog::warn("{}", warning(controller, error));
}

}  // namespace berth::agent
