#pragma once

#include <functional>
#include <memory>
#include <string>

#include "agent/drivers/driver.h"
#include "agent/drivers/engine_options.h"

namespace berth::agent {

/// The agent that a container driver works for.
struct ContainerOwner {
  std::string agent_id;
  /// Where the driver lists the images that it has pulled.
  std::filesystem::path images_file;
  /// Whether any pod on the node, running or not, names the image.
  std::function<bool(const std::string& image)> has_pod_of;
  /// Called when `available` has changed.
  std::function<void()> on_change;
};

/// Runs a pod's image through the Docker Engine API, without ever waiting for the engine. Any container of that agent
/// that has not been adopted by the time that the loop runs is removed.
[[nodiscard]] std::unique_ptr<PodDriver> make_container_driver(net::Loop& loop, EngineOptions options,
                                                               ContainerOwner owner);

}  // namespace berth::agent
