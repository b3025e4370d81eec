#pragma once

#include <memory>

#include "agent/drivers/driver.h"

namespace berth::agent {

/// Runs a pod's command as a plain process, under a shim that outlives the agent.
[[nodiscard]] std::unique_ptr<PodDriver> make_process_driver(net::Loop& loop);

}  // namespace berth::agent
