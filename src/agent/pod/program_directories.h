#pragma once

#include "agent/pod/launch.h"

namespace berth::agent {

/// Makes what a program's launch expects on disk: its own volumes with their directories, its working directory, and
/// the links from that to volumes. Fails as the node's fault if a volume that is not the pod's own is missing.
[[nodiscard]] Result<> make_program_directories(const PodOrder& order, const PodContext& context, const Launch& launch);

}  // namespace berth::agent
