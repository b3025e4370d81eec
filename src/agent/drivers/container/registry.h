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

/// What Docker's `config.json` has for a registry.
struct RegistryLogin {
  /// The value of X-Registry-Auth, from the file itself. Empty where it has no credentials.
  std::string header;
  /// The credential helper to ask first, if any.
  std::string helper;
  /// The registry as a helper knows it.
  std::string server;
  /// Where the credentials are from, or why there are none, for a pull that fails. It holds nothing secret.
  std::string note;
};

/// Looks the registry up in `config.json` in the directory, which is read anew at each call.
[[nodiscard]] RegistryLogin login_for(const std::string& registry, const std::filesystem::path& docker_config);
/// For a secret that holds `USER:PASSWORD`.
[[nodiscard]] RegistryLogin login_from_secret(const std::string& registry, const std::string& secret);
/// The value of X-Registry-Auth for what a credential helper printed. Empty if that is no login.
[[nodiscard]] std::string header_from_helper(const std::string& server, const std::string& output);

}  // namespace berth::agent
