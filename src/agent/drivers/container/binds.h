#pragma once

#include "agent/drivers/driver.h"
#include "os/directories.h"

namespace berth::agent {

/// Checks that each source exists, and that an engine will take each path as it is. A source that it would not is
/// replaced with a link in the pod's directory.
[[nodiscard]] Result<> prepare_binds(std::vector<Bind>& binds, const fs::path& pod_dir);

}  // namespace berth::agent
