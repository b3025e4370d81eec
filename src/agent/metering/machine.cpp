#include "agent/metering/machine.h"

#include <sys/stat.h>
#include <sys/utsname.h>

#include <sstream>

#include "agent/kernel/process_table.h"
#include "agent/metering/detect_machine.h"
#include "agent/pod/gpus.h"
#include "model/text.h"
#include "os/tree.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// The directory need not exist yet.
std::optional<fs::space_info> space_at(const fs::path& directory) {
  std::error_code failure;
  fs::path path = fs::absolute(directory, failure);
  while (path.has_relative_path() && !is_there(path)) path = path.parent_path();
  const fs::space_info space = fs::space(path, failure);
  return failure || space.capacity == 0 ? std::nullopt : std::optional(space);
}

Duration busy_time() {
  std::istringstream line(read_file("/proc/stat").value_or(""));
  std::string label;
  std::int64_t user = 0, nice = 0, system = 0, idle = 0, waiting = 0, interrupts = 0, soft_interrupts = 0;
  line >> label >> user >> nice >> system >> idle >> waiting >> interrupts >> soft_interrupts;
  return from_ticks(user + nice + system + interrupts + soft_interrupts);
}

std::string memory_info() { return read_file("/proc/meminfo").value_or(""); }

}  // namespace

MachineUse read_machine_use(const fs::path& data_dir) {
  const std::string memory = memory_info();
  const auto space = space_at(data_dir);
  return {.cpu_time = busy_time(),
          .memory = {size_in(memory, "MemTotal").value - size_in(memory, "MemAvailable").value},
          .disk = {space ? static_cast<std::int64_t>(space->capacity - space->free) : 0}};
}

Bytes size_of_tree(const fs::path& directory) {
  Bytes total;
  walk_tree(directory, {.on_entry = [&](int /*parent*/, const char* /*name*/, const struct stat& status) {
              total.value += status.st_blocks * S_BLKSIZE;
            }});
  return total;
}

}  // namespace berth::agent

berth::Machine berth::detect_machine(const std::filesystem::path& data_dir) {
  utsname system{};
  uname(&system);
  const std::int64_t cores = sysconf(_SC_NPROCESSORS_ONLN);
  Machine machine{.name = lower(system.nodename),
                  .labels = {{"kernel.name", lower(system.sysname)},
                             {"kernel.version", system.release},
                             {"cpu.arch", system.machine},
                             {"kernel.arch", system.machine},
                             {"cpu.numcores", std::to_string(cores)},
                             {"unique.hostname", system.nodename}},
                  .runs_containers = false};
  machine.capacity.cpu = {cores * 1000};
  machine.capacity.memory = agent::size_in(agent::memory_info(), "MemTotal");
  if (const auto space = agent::space_at(data_dir))
    machine.capacity.disk = {static_cast<std::int64_t>(space->capacity)};
  if (const std::int64_t gpus = agent::count_gpus(); gpus > 0) machine.capacity.countable["gpu"] = gpus;
  return machine;
}
