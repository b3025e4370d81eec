#include "formats/nomad/task_paths.h"

#include <filesystem>

#include "model/file_names.h"
#include "model/references.h"
#include "model/text.h"

namespace berth::nomad {

std::string with_task_directories(const std::string& text, const std::string& root) {
  return fill_references(text, [&](const std::string& name) -> std::optional<std::string> {
    if (name == "NOMAD_TASK_DIR") return root + "local";
    if (name == "NOMAD_SECRETS_DIR") return root + "secrets";
    if (name == "NOMAD_ALLOC_DIR") return root + "alloc";
    return std::nullopt;
  });
}

std::optional<TaskPath> task_path(const Group& group, const std::string& written) {
  const std::string filled = group.interpolate(with_task_directories(written, ""));
  std::string path = std::filesystem::path("./" + filled).lexically_normal().string();
  if (path == "../alloc" || path.starts_with("../alloc/")) path.erase(0, 3);
  if (path.ends_with('/')) path.pop_back();
  if (!is_relative_directory(path) || has_control_character(path) || path.find("${") != std::string::npos)
    return std::nullopt;
  const std::string first = path.substr(0, path.find('/'));
  if (first != "alloc" && first != "local" && first != "secrets")
    return TaskPath{group.is_container() ? group.volume_for(kTaskVolume) : "", path};
  if (!(first == "alloc" ? group.has_alloc_volume() : group.mounts_directories)) return TaskPath{"", path};
  return TaskPath{group.volume_for(first), path == first ? "." : path.substr(first.size() + 1)};
}

}  // namespace berth::nomad
