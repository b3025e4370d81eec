#pragma once

#include <sys/types.h>

#include <string_view>

#include "os/directories.h"

// When a shim is killed its program dies too, but that program's children live on as orphans. They must be killed
// before the pod starts again.
namespace berth::agent {

/// Set to the pod's directory in the environment of its processes.
constexpr std::string_view kMarkVariable = "BERTH_POD_DIR";

/// How to recognise one pod's orphans.
struct OrphanSearch {
  /// The pod's directory.
  fs::path dir;
  /// The shim's process id, which is also the id of the pod's session, or 0 if it is unknown.
  pid_t session = 0;
  /// The shim died just now, so its id cannot have been reused by another session.
  bool shim_just_died = false;
};

/// Sends SIGKILL to the pod's remaining processes. Returns whether there were any.
bool kill_orphans(const OrphanSearch& search);

/// In a shim: kills its descendants and waits for them. It is a subreaper, so every orphan below it becomes its child,
/// and once it has no child, nothing is left.
void kill_descendants();

}  // namespace berth::agent
