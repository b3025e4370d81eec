#pragma once

#include "agent/pod/launch.h"
#include "os/beneath.h"

namespace berth::agent {

/// A place within a pod, as this machine has it.
struct PodSite {
  /// A directory that the pod may change in any way. Empty for a container's own file system.
  fs::path root;
  fs::path relative;
  /// Whom new files are given to, for a process that runs as another user.
  std::optional<Owner> owner;
  /// Whether a container has just this file mounted, and so would not see one that replaced it.
  bool mounted_alone = false;
};

/// Whom a process's files are given to. None is the agent's own user.
[[nodiscard]] Result<std::optional<Owner>> owner_of_files(const PodTemplate& pod);

/// Finds a `path` and `volume` of the order's template.
[[nodiscard]] Result<PodSite> site_of(const PodOrder& order, const PodContext& context, const std::string& path,
                                      const std::string& volume);

/// If a process's program is among the pod's files and artifacts, makes it executable and names it by its whole path.
void find_brought_program(Launch& launch, const PodTemplate& pod);

/// Makes the `subpath` of each volume, if it is missing, and fails if a link leads there. An engine would follow one.
[[nodiscard]] Result<> prepare_subpaths(const PodOrder& order, const PodContext& context);

}  // namespace berth::agent
