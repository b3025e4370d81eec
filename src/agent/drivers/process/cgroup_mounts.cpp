#include "agent/drivers/process/cgroup_mounts.h"

#include <algorithm>

#include "model/text.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

bool lists(std::string_view text, char separator, std::string_view word) {
  return std::ranges::count(split(text, separator), word) > 0;
}

/// Reads the lines `ID:CONTROLLERS:PATH` of /proc/PID/cgroup. The line for v2 names no controller.
std::optional<fs::path> path_in_hierarchy(const fs::path& self, std::string_view controller, bool unified) {
  for (const std::string& line : split(read_file(self / "cgroup").value_or(""), '\n')) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    if (second == std::string::npos) continue;
    if (unified ? first == second : lists(line.substr(first, second - first), ',', controller))
      return line.substr(second + 1);
  }
  return std::nullopt;
}

}  // namespace

std::optional<OwnCgroup> own_cgroup(const fs::path& self, std::string_view controller) {
  // See proc(5). The type and the options are counted from the end, as the number of fields before them varies.
  enum Field { kRoot = 3, kMountPoint = 4, kFewest = 10 };
  for (const std::string& line : split(read_file(self / "mountinfo").value_or(""), '\n')) {
    const std::vector<std::string> fields = split(line, ' ');
    if (fields.size() < kFewest) continue;
    const std::string& type = fields[fields.size() - 3];
    const bool unified = type == "cgroup2";
    if (!unified && (type != "cgroup" || !lists(fields.back(), ',', controller))) continue;
    // In a container, only a part of the hierarchy may be mounted.
    const fs::path below = path_in_hierarchy(self, controller, unified).value_or("").lexically_relative(fields[kRoot]);
    if (below.empty() || *below.begin() == "..") continue;
    const fs::path directory = below == "." ? fs::path(fields[kMountPoint]) : fields[kMountPoint] / below;
    // A controller is in v2 only where no v1 hierarchy has it.
    if (!unified || !path_in_hierarchy(self, controller, false)) return OwnCgroup{directory, unified};
  }
  return std::nullopt;
}

}  // namespace berth::agent
