#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/drivers/driver.h"
#include "agent/pod/host_volume.h"
#include "lifecycle/node_lifecycle.h"
#include "os/directories.h"

namespace berth::agent {

/// Refuses an order that is incomplete, whose names are not safe as parts of a path, or whose directory would be that
/// of one of `pods`.
[[nodiscard]] Result<> check_order(const PodOrder& order, const lifecycle::NodeLifecycle::Pods& pods);

/// What a launch needs to know besides its order: the node, the rest of the pod, and what the pod has been given.
struct PodContext {
  std::string node;
  /// The order of the whole pod. For the main program that is its own.
  const PodOrder& pod;
  /// That of the main program, which holds what the pod's programs share.
  fs::path pod_dir;
  fs::path program_dir;
  /// The directories of its named volumes, except the scratch ones, and of those that it mounts of another deployment.
  fs::path volume_dir;
  fs::path borrowed_dir;
  const HostVolumes* host_volumes = nullptr;
  /// Set while the pod's programs have a network to share.
  std::optional<SharedNetwork> network;
  /// Host ports, by the pod's port.
  std::map<int, int> ports;
  /// The node puts containers on its own network, unless they name another.
  bool host_network = false;
  /// Whether the node has any GPUs.
  bool has_gpus = false;
  /// The pod's own devices.
  std::vector<std::string> gpus;
  /// As in its Machine.
  std::string publish_address;
  /// The services that a container finds in its /etc/hosts, and the file that a process sees there, if any.
  std::map<std::string, std::string> hosts;
  fs::path hosts_file;
  /// The health check whose command the launch is to have, if any.
  const HealthCheck* check = nullptr;
  /// The variables that its files give.
  std::map<std::string, std::string> file_variables;
};

[[nodiscard]] fs::path work_directory(const PodOrder& order, const PodContext& context);
/// Whether the program listens on host ports itself, as against ports of its own that an engine publishes.
[[nodiscard]] bool is_on_host_network(const PodOrder& order, const PodContext& context);
/// The number on which the program listens for a port of its pod, which has been given the host port.
[[nodiscard]] int listening_port(const Port& port, int host, bool on_host_network);
/// Empty for a host volume that the node does not offer for such use.
[[nodiscard]] fs::path directory_of(const Mount& mount, const PodContext& context);
/// Where one of its `files` is kept, if that is mounted into a container by itself.
[[nodiscard]] fs::path mounted_file(const PodContext& context, std::size_t index);

/// The variable that tells a pod the host port of one of its ports.
[[nodiscard]] std::string host_port_variable(int port);

/// Works out a program's command, environment, mounts and limits. The pod's order must have passed `check_order`.
[[nodiscard]] Launch launch_for(const PodOrder& order, const PodContext& context);

}  // namespace berth::agent
