#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "model/names.h"

// What a file's template may read from the cluster. An agent asks for what its pods' templates have read, and the
// server sends it, and sends it again when it changes.
namespace berth {

enum class InputKind {
  /// The healthy addresses under a name.
  Service,
  /// One entry for each name that has any, with all their tags and no address.
  Services,
  /// The secret with a path.
  Secret,
  /// The secrets whose paths start with a prefix.
  Secrets,
  /// The public routes of all projects.
  Routes,
};
template <>
inline constexpr auto kNames<InputKind> = names("service", "services", "secret", "secrets", "routes");

struct InputKey {
  InputKind kind = InputKind::Service;
  std::string name;
  /// The project of the pod that reads it.
  std::string project;

  auto operator<=>(const InputKey&) const = default;
};

/// Where one pod offers a service.
struct ServiceAddress {
  std::string name;
  std::string host;
  int port = 0;
  std::vector<std::string> tags;
  std::string pod;
  std::string project;
  std::string node;
  std::string datacenter;

  bool operator==(const ServiceAddress&) const = default;
};

/// A host and a path, with the healthy pods of every deployment that claims them.
struct ServedRoute {
  /// Unique, and only letters, digits and hyphens.
  std::string name;
  std::string host;
  std::string path;
  bool https = false;
  std::string project;
  std::vector<std::string> deployments;
  std::vector<ServiceAddress> addresses;

  bool operator==(const ServedRoute&) const = default;
};

struct Input {
  InputKey key;
  std::vector<ServiceAddress> addresses;
  /// Values by their whole paths. Empty where there is no such secret.
  std::map<std::string, std::string> secrets;
  std::vector<ServedRoute> routes{};

  bool operator==(const Input&) const = default;
};

}  // namespace berth
