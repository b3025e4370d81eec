#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/names.h"
#include "model/result.h"

namespace berth {

struct PodTemplate;
struct Spec;

/// What reaches beyond a project's own containers.
enum class Privilege {
  Processes,
  HostPaths,
  Devices,
  Privileged,
  Capabilities,
  HostNetwork,
  Artifacts,
  ClusterSecrets,
  OtherProjects,
};
template <>
inline constexpr auto kNames<Privilege> = names("processes", "host_paths", "devices", "privileged", "capabilities",
                                                "host_network", "artifacts", "cluster_secrets", "other_projects");

/// What a project may run. A member that is set binds every token. One that is not binds only the project's own tokens,
/// which then have no privilege, and the default priority at most.
struct Permissions {
  std::optional<std::vector<Privilege>> allow;
  std::optional<int> max_priority;

  [[nodiscard]] bool allows(Privilege privilege, bool to_project_token) const;
  /// None is no limit.
  [[nodiscard]] std::optional<int> highest_priority(bool for_project_token) const;
  bool operator==(const Permissions&) const = default;
};

using PermissionsByProject = std::map<std::string, Permissions, std::less<>>;
[[nodiscard]] const Permissions& permissions_of(const PermissionsByProject& all, std::string_view project);

/// A privilege, with what needs it, in words that follow "it", such as "mounts the node's /etc".
struct PrivilegeUse {
  Privilege privilege;
  std::string what;
};

/// Which secrets are the cluster's depends on the server, so `ClusterSecrets` is never among these.
[[nodiscard]] std::vector<PrivilegeUse> privileges_used(const PodTemplate& pod);
[[nodiscard]] std::vector<PrivilegeUse> privileges_used(const Spec& spec);

inline constexpr auto kPermissionKeys = names("allow", "max_priority");

/// `key` is one of kPermissionKeys. The text may be kNotSet.
[[nodiscard]] std::string permission_value(const Permissions& permissions, std::string_view key);
Result<> set_permission_value(Permissions& permissions, std::string_view key, std::string_view text);

}  // namespace berth
