#include "formats/nomad/task_paths.h"

#include <filesystem>

#include "model/file_names.h"
#include "model/references.h"
#include "model/text.h"

namespace berth::nomad {

std::optional<TaskPath> task_path(const Group& group, const std::string& written) {
  const std::string filled =
      group.interpolate(fill_references(written, [](const std::string& name) -> std::optional<std::string> {
        if (name == "NOMAD_TASK_DIR") return "local";
        if (name == "NOMAD_SECRETS_DIR") return "secrets";
        if (name == "NOMAD_ALLOC_DIR") return "alloc";
        return std::nullopt;
      }));
  std::string path = std::filesystem::path("./" + filled).lexically_normal().string();
  if (path == "../alloc" || path.starts_with("../alloc/")) path.erase(0, 3);
  if (path.ends_with('/')) path.pop_back();
  if (!is_relative_directory(path) || has_control_character(path) || path.find("${") != std::string::npos)
    return std::nullopt;
  if (!group.is_container()) return TaskPath{"", path};
  const std::string first = path.substr(0, path.find('/'));
  if (first != "alloc" && first != "local" && first != "secrets") return TaskPath{std::string(kTaskVolume), path};
  return TaskPath{first, path == first ? "." : path.substr(first.size() + 1)};
}

}  // namespace berth::nomad
