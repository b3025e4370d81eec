#pragma once

#include "agent/drivers/process/limiter.h"

namespace berth::agent {

/// For a run that lies outside the scopes for pods, as release 0.1.0 left them in the agent's own unit: moves its
/// processes into the launcher's scope, under new limits, so that these no longer lapse when the agent stops. It does
/// nothing unless this is root under cgroup v2. `launcher` is that process's directory in /proc.
void move_to_scope(const fs::path& pod_dir, const Launch& launch, const fs::path& launcher, Limiter& limiter);

}  // namespace berth::agent
