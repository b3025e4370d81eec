#pragma once

#include <string>

#include "control/state/cluster.h"
#include "server/auth/keyring.h"
#include "server/auth/vault.h"

namespace berth {

/// Holds what a token asks for against the permissions of a project. Each check fails with `ErrorCode::Forbidden`.
struct PolicyCheck {
  const Cluster& cluster;
  const Vault& vault;
  const Bearer& bearer;

  /// Whether the token may have the spec run.
  [[nodiscard]] Result<> of_spec(const Spec& spec) const;
  /// Whether the token may act on a deployment as it is. A project's token may not where an admin has given it more
  /// than the project is allowed, since a command run in its pod would have that too.
  [[nodiscard]] Result<> of_deployment(const DeploymentEntry& entry) const;
  /// Whether the token may deploy the spec in place of what has that name now.
  [[nodiscard]] Result<> of_deploying(const Spec& spec) const;
  [[nodiscard]] bool allows(std::string_view project, Privilege privilege) const;
};

/// Whether the project's templates find only its own services and routes, and other projects' find none of the names
/// that it declares.
[[nodiscard]] bool is_walled_off(const Cluster& cluster, const std::string& project);

}  // namespace berth
