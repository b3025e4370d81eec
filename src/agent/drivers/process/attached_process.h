#pragma once

#include <memory>

#include "agent/drivers/driver.h"
#include "agent/drivers/process/shim_launcher.h"

namespace berth::agent {

/// Runs the launch's command for a user, on pipes or on a terminal of its own. See `PodDriver::attach`.
[[nodiscard]] Result<std::unique_ptr<AttachedCommand>> attach_process(net::Loop& loop, ShimLauncher& launcher,
                                                                      const fs::path& dir, const Launch& launch,
                                                                      bool tty, AttachedCommand::Events events);

}  // namespace berth::agent
