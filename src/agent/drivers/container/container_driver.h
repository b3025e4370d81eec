#pragma once

#include <functional>
#include <memory>
#include <string>

#include "agent/drivers/driver.h"
#include "agent/drivers/engine_options.h"

namespace berth::agent {

/// Runs a pod's image through the Docker Engine API, without ever waiting for the engine. `on_change` is called when
/// `available` has changed. Any container of the agent `agent_id` that has not been adopted by the time that the loop
/// runs is removed.
[[nodiscard]] std::unique_ptr<PodDriver> make_container_driver(net::Loop& loop, EngineOptions options,
                                                               const std::string& agent_id,
                                                               std::function<void()> on_change);

}  // namespace berth::agent
