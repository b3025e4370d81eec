#include "model/spec.h"

namespace berth {

bool PodTemplate::has_templates() const {
  return any_program([](const PodTemplate& program) { return std::ranges::any_of(program.files, &File::is_template); });
}

const Mount* PodTemplate::borrowed_volume() const {
  const Mount* found = nullptr;
  for_each_mount([&](const Mount& mount) {
    if (!mount.of.empty()) found = &mount;
  });
  return found;
}

std::vector<std::string> PodTemplate::needed_secrets() const {
  std::vector<std::string> all = secrets;
  if (!container.registry_secret.empty()) all.push_back(container.registry_secret);
  for (const Task& task : tasks) std::ranges::move(task.program.needed_secrets(), std::back_inserter(all));
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace berth
