#pragma once

#include <optional>
#include <string>

#include "formats/nomad/group.h"

namespace berth::nomad {

/// The volume that stands for a container's task directory, apart from `alloc`, `local` and `secrets`.
constexpr std::string_view kTaskVolume = "task";

/// A place in a task's directory, as a spec names it.
struct TaskPath {
  /// Empty for a process, whose working directory is the task's.
  std::string volume;
  /// `.` is the directory itself.
  std::string path;
};

/// The text with each reference to one of the task's three directories replaced by `root` and its name.
[[nodiscard]] std::string with_task_directories(const std::string& text, const std::string& root);

/// Interprets a path that Nomad takes as relative to the task's directory, even if it starts with a slash. Gives
/// nothing for one that leaves the allocation, or that is known only on the node.
[[nodiscard]] std::optional<TaskPath> task_path(const Group& group, const std::string& written);

}  // namespace berth::nomad
