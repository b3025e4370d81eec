#pragma once

#include <filesystem>
#include <string>

namespace berth {

/// How an agent reaches a container engine.
struct EngineOptions {
  /// The path of its Unix socket. Empty runs no containers.
  std::string socket;
  /// The containers' NetworkMode. Empty is the engine's default.
  std::string network;
  /// The directory of Docker's `config.json`, which has the credentials for registries.
  std::filesystem::path docker_config;
  /// The containers' CgroupParent. Empty is the engine's default.
  std::string cgroup_parent;
  /// The HOME of credential helpers.
  std::filesystem::path home;
  /// The percentage of the engine's disk above which images are removed.
  int image_disk_limit = 85;
};

}  // namespace berth
