#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/ipv4.h"
#include "model/pod.h"
#include "model/spec.h"

// What a node must know for its pods to reach services by name.
namespace berth {

/// `db.shop.berth` for the deployment `shop/db`.
[[nodiscard]] inline std::string domain_name_of(std::string_view key) {
  return fmt::format("{}.{}.berth", name_in(key), project_in(key));
}

/// The most pods of one service that a node forwards to.
constexpr std::size_t kMostTargets = 1000;

/// Where one healthy pod has a port of its service.
struct PortTarget {
  PodId pod = 0;
  /// 0 where only its own node can reach it.
  Ipv4 host = 0;
  int port = 0;

  bool operator==(const PortTarget&) const = default;
};

struct ServicePort {
  int port = 0;
  PortProtocol protocol = PortProtocol::Tcp;
  std::vector<PortTarget> targets;

  bool operator==(const ServicePort&) const = default;
};

struct NamedService {
  /// The deployment's key.
  std::string key;
  /// 0 says that the service is gone, or out of the node's reach.
  Ipv4 address = 0;
  std::vector<std::string> aliases;
  std::vector<ServicePort> ports;

  bool operator==(const NamedService&) const = default;
};

/// What has changed since the last of these on a connection.
struct NamesUpdate {
  /// The agent answers with it, once its rules are in force.
  std::uint64_t sequence = 0;
  /// Whether every service that is not listed is gone, as in the first of a connection.
  bool whole = false;
  Ipv4Range range;
  std::vector<NamedService> services;
  /// The `uses` of the node's deployments that have any, by their keys. If unset, they are as they were.
  std::optional<std::map<std::string, std::vector<std::string>>> uses;
};

}  // namespace berth
