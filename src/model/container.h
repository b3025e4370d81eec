#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/quantity.h"

namespace berth {

/// The value of `network_mode` that puts a program on its node's own network.
constexpr std::string_view kHostNetwork = "host";

/// The one that gives a container a network to itself, of the kind that its node gives any other.
constexpr std::string_view kOwnNetwork = "default";

/// A resource limit of the kernel's. -1 is unlimited.
struct Ulimit {
  std::int64_t soft = 0;
  std::int64_t hard = 0;

  bool operator==(const Ulimit&) const = default;
};

/// A device of the host that a container may use.
struct Device {
  std::string host;
  std::string container;
  /// Some of `rwm`: read, write and mknod.
  std::string access;

  bool operator==(const Device&) const = default;
};

/// The settings that belong to a network namespace, and so to all the containers that share one.
struct NetworkSettings {
  /// kHostNetwork, kOwnNetwork, or the name of one of the engine's networks. Empty leaves that to the node.
  std::string mode;
  std::string hostname;
  std::vector<std::string> dns;
  std::vector<std::string> dns_search;
  std::vector<std::string> dns_options;
  /// Addresses, by name.
  std::map<std::string, std::string> extra_hosts;
  std::string mac_address;

  bool operator==(const NetworkSettings&) const = default;
};

/// What the engine is told about one container, beyond what a process has too.
struct ContainerSettings {
  std::string work_dir;
  bool privileged = false;
  std::vector<std::string> cap_add;
  std::vector<std::string> cap_drop;
  std::vector<std::string> security_opt;
  std::vector<Device> devices;
  /// Mount options, by path.
  std::map<std::string, std::string> tmpfs;
  std::map<std::string, Ulimit> ulimits;
  std::map<std::string, std::string> sysctls;
  std::map<std::string, std::string> labels;
  Bytes shm_size;
  bool read_only = false;
  /// Whether the engine runs an init process above the program.
  bool init = false;
  /// The secret that holds `USER:PASSWORD` for the image's registry.
  std::string registry_secret;
  /// The same as text, which may have references.
  std::string registry_login;

  bool operator==(const ContainerSettings&) const = default;
};

}  // namespace berth
