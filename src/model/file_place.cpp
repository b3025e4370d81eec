#include "model/file_place.h"

#include "model/file_names.h"
#include "model/text.h"

namespace berth {
namespace {

/// Without empty and `.` components, and so with no slash at either end.
std::string tidy_path(std::string_view path) {
  std::vector<std::string> parts = split(path, '/');
  std::erase(parts, ".");
  return join(parts, "/");
}

Result<FilePlace> place_in_container(const PodTemplate& pod, const std::string& path) {
  const Mount* deepest = nullptr;
  std::string within = path;
  for (const Mount& mount : pod.volumes) {
    const std::string target = tidy_path(mount.mount);
    if (path != target && !path.starts_with(target + '/')) continue;
    const std::string rest = tidy_path(path.substr(target.size()));
    if (deepest != nullptr && rest.size() > within.size()) continue;
    deepest = &mount;
    within = rest;
  }
  if (deepest == nullptr) return FilePlace{nullptr, path};
  if (deepest->name.empty()) return invalid("is under {}, which is a path of the host", quote(deepest->mount));
  if (!deepest->of.empty()) return invalid("is under {}, which is another deployment's", quote(deepest->mount));
  return FilePlace{deepest, tidy_path(deepest->subpath + '/' + within)};
}

}  // namespace

Result<FilePlace> place_in_pod(const PodTemplate& pod, const std::string& path, const std::string& volume) {
  const std::string relative = tidy_path(path);
  if (has_control_character(path) || !(relative.empty() || is_relative_directory(relative)))
    return invalid("{} is not a path within the pod", quote(path));
  const bool in_container_root = volume.empty() && pod.driver() == Driver::Container;
  if (in_container_root && !path.starts_with('/'))
    return invalid("{} must be an absolute path in the container, or have a volume", quote(path));
  if (in_container_root) return place_in_container(pod, relative);
  if (path.starts_with('/')) {
    return invalid("{} is outside the pod; write it relative to {}", quote(path),
                   volume.empty() ? "the working directory" : "the volume");
  }
  if (volume.empty()) return FilePlace{nullptr, relative};
  const auto named = std::ranges::find(pod.volumes, volume, &Mount::name);
  if (named == pod.volumes.end()) return invalid("is in the volume {}, which is not under volumes", quote(volume));
  if (!named->of.empty()) return invalid("is in the volume {}, which is another deployment's", quote(volume));
  return FilePlace{&*named, relative};
}

}  // namespace berth
