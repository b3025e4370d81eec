#pragma once

#include <sys/types.h>

#include <string_view>

#include "os/directories.h"

// A shim that is killed takes its program with it, but not that program's children. They must go before the pod starts
// again.
namespace berth::agent {

/// Set to the pod's directory in the environment of its processes.
constexpr std::string_view kMarkVariable = "BERTH_POD_DIR";

struct OrphanSearch {
  fs::path dir;
  /// The id that the shim had, or 0.
  pid_t session = 0;
  /// The shim died just now, so its id cannot have gone to another session since.
  bool fresh = false;
};

/// Sends SIGKILL to what is left of the pod. Returns whether anything was.
bool kill_orphans(const OrphanSearch& search);

}  // namespace berth::agent
