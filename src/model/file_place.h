#pragma once

#include <string>

#include "model/result.h"
#include "model/spec.h"

namespace berth {

/// Where in a pod a file or an artifact goes.
struct FilePlace {
  /// A named volume. Null is a process's working directory, or a container's own file system.
  const Mount* volume = nullptr;
  /// Relative to that, and never above it. Empty is the directory itself.
  std::string relative;
};

/// Interprets a `path` and `volume` of the template. Fails, with the cause, unless they name a place within the pod.
/// The reader and the agent both check with this.
[[nodiscard]] Result<FilePlace> place_in_pod(const PodTemplate& pod, const std::string& path,
                                             const std::string& volume);

}  // namespace berth
