#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/drivers/driver.h"
#include "lifecycle/node_lifecycle.h"
#include "os/directories.h"

namespace berth::agent {

/// Refuses an order that is incomplete, whose names are not safe as parts of a path, or whose directory would be that
/// of one of `pods`.
[[nodiscard]] Result<> check_order(const PodOrder& order, const lifecycle::NodeLifecycle::Pods& pods);

/// What a launch needs to know besides the order: the node, and what the pod has been given on it.
struct PodContext {
  std::string node;
  fs::path pod_dir;
  /// The directory of its named volumes, except the scratch ones.
  fs::path volume_dir;
  /// Host ports, by the pod's port.
  std::map<int, int> ports;
  /// Containers share the host's network, and so listen on host ports as processes do.
  bool host_network = false;
  /// Whether the node has any GPUs.
  bool has_gpus = false;
  /// The pod's own devices.
  std::vector<std::string> gpus;
  /// As in its Machine.
  std::string publish_address;
  /// The variables that its files give.
  std::map<std::string, std::string> file_variables;
};

[[nodiscard]] inline fs::path work_directory(const PodContext& context) { return context.pod_dir / "work"; }
/// For a named volume.
[[nodiscard]] fs::path directory_of(const Mount& mount, const PodContext& context);
/// Where one of its `files` is kept, if that is mounted into a container by itself.
[[nodiscard]] fs::path mounted_file(const PodContext& context, std::size_t index);

/// The variable that tells a pod the host port of one of its ports.
[[nodiscard]] std::string host_port_variable(int port);

/// Works out the pod's command, environment, mounts and limits. The order must have passed `check_order`.
[[nodiscard]] Launch launch_for(const PodOrder& order, const PodContext& context);

}  // namespace berth::agent
