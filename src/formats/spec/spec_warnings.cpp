#include "formats/spec/spec_warnings.h"

#include <algorithm>

#include "model/file_names.h"
#include "model/text.h"

namespace berth {
namespace {

std::string place_of(const Mount& volume) {
  if (!volume.path.empty()) return "use the path " + quote(volume.path) + " itself";
  return "use the directory in $" + volume_variable(volume.name + volume.host_volume);
}

/// By Semantic Versioning, the kernel 6.1.0-13-amd64 is a prerelease, and so comes before 6.1.
bool misjudges_kernels(const Condition& condition) {
  if (condition.attribute != "kernel.version" || condition.values.empty()) return false;
  return condition.op == Operator::Version ||
         (condition.op == Operator::Semver && condition.values.front().find('-') == std::string::npos);
}

}  // namespace

std::vector<std::string> likely_mistakes(const Spec& spec) {
  std::vector<std::string> mistakes;
  const auto mounted =
      std::ranges::find_if(spec.pod.volumes, [](const Mount& volume) { return !volume.mount.empty(); });
  if (!spec.pod.own_mounts &&
      !spec.pod.any_program([](const PodTemplate& program) { return program.driver() == Driver::Container; }) &&
      mounted != spec.pod.volumes.end())
    mistakes.push_back(fmt::format("mount is for containers, so nothing appears at {}; have the process {}",
                                   quote(mounted->mount), place_of(*mounted)));
  if (std::ranges::any_of(spec.rules.constraints, misjudges_kernels) ||
      std::ranges::any_of(spec.rules.affinities, misjudges_kernels, &Affinity::condition))
    mistakes.emplace_back(
        "a kernel such as 6.1.0-13-amd64 counts as a prerelease, below 6.1; to take it in, use semver and end each "
        "bound with -0, as in \">= 6.1-0\"");
  return mistakes;
}

}  // namespace berth
