#include "agent/drivers/container/kernel_view.h"

#include <fstream>

#include "model/text.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

/// The lines of /proc/PID/cgroup that name the container. If there are none, that id is another process here.
std::vector<std::string> cgroups_of(const api::Container& container) {
  std::vector<std::string> lines = split(read_file(fmt::format("/proc/{}/cgroup", container.pid)).value_or(""), '\n');
  std::erase_if(lines, [&](const std::string& line) { return line.find(container.id) == std::string::npos; });
  return lines;
}

std::optional<Bytes> cache_in(const std::string& cgroup, std::string_view all, std::string_view shared) {
  std::optional<Bytes> cache;
  std::int64_t amount = 0;
  std::int64_t kept = 0;
  std::ifstream file(cgroup + "/memory.stat");
  for (std::string key; file >> key >> amount;) {
    if (key == all) cache = Bytes{amount};
    if (key == shared) kept = amount;
  }
  if (cache) cache->value -= kept;
  return cache;
}

}  // namespace

std::optional<bool> listens_in_container(const api::Container& container, int port) {
  constexpr std::string_view kListening = "0A";
  if (cgroups_of(container).empty()) return std::nullopt;
  const std::string ending = fmt::format(":{:04X}", port);
  std::optional<bool> listens;
  for (const char* table : {"tcp", "tcp6"}) {
    std::ifstream file(fmt::format("/proc/{}/net/{}", container.pid, table));
    std::string line;
    if (std::getline(file, line)) listens = false;
    while (std::getline(file, line)) {
      const std::vector<std::string> columns = split(line, ' ');
      if (columns.size() < 4 || columns[3] != kListening) break;  // Those that listen come first.
      if (columns[1].ends_with(ending)) return true;
    }
  }
  return listens;
}

std::optional<Bytes> page_cache_of(const api::Container& container) {
  for (const std::string& line : cgroups_of(container)) {
    const std::size_t path = line.find('/');
    if (path == std::string::npos) continue;
    if (line.find(":memory:") < path)
      return cache_in("/sys/fs/cgroup/memory" + line.substr(path), "total_cache", "total_shmem");
    if (line.starts_with("0::")) return cache_in("/sys/fs/cgroup" + line.substr(path), "file", "shmem");
  }
  return std::nullopt;
}

}  // namespace berth::agent
