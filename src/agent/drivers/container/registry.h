#pragma once

#include <filesystem>
#include <string>

namespace berth::agent {

/// The parts of a name such as `registry.example:5000/shop/web:1.2`.
struct ImageName {
  explicit ImageName(const std::string& image);

  /// `docker.io` where none is named.
  std::string registry;
  /// With the registry, if it was named.
  std::string repository;
  /// The digest, else the tag, else `latest`.
  std::string version;
};

struct RegistryLogin {
  /// The value of X-Registry-Auth. Empty where there are no credentials.
  std::string header;
  /// Why there are no credentials, if the user may think that there are. It holds nothing secret.
  std::string caveat;
};

/// Looks the registry up in `config.json` in the directory, which is read anew at each call.
[[nodiscard]] RegistryLogin login_for(const std::string& registry, const std::filesystem::path& docker_config);

}  // namespace berth::agent
