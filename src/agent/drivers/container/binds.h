#pragma once

#include "agent/drivers/driver.h"
#include "os/directories.h"

namespace berth::agent {

/// Checks that each source exists, and that each bind can be expressed to an engine. A source with characters that an
/// engine would misread is replaced with a symbolic link in the pod's directory.
[[nodiscard]] Result<> prepare_binds(std::vector<Bind>& binds, const fs::path& pod_dir);

}  // namespace berth::agent
