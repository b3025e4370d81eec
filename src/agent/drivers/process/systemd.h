#pragma once

#include <string>
#include <vector>

#include "os/directories.h"

// Under systemd, process pods run in scopes of their own, named `berth-pods-*.scope`. Such a scope is delegated to
// Berth, and lasts for as long as any process is in it, whatever becomes of the agent's own unit or terminal.
namespace berth::agent::systemd {

/// Whether systemd manages this machine, and so its cgroups.
[[nodiscard]] bool is_in_charge();
/// A command that executes the words that follow it in a new scope: the system's for root, and else the user's.
[[nodiscard]] std::vector<std::string> new_scope_command();
/// The `NAME=VALUE`s by which that command finds the user's manager.
[[nodiscard]] std::vector<std::string> bus_variables();
/// Whether the cgroup is such a scope, or lies in one.
[[nodiscard]] bool is_in_pods_scope(const fs::path& cgroup);
/// Whether the user's manager, and its scopes, go on after the user's last logout.
[[nodiscard]] bool user_lingers();
/// Fails for a system service of a user whose manager would end at a logout, and take the service's pods with it.
[[nodiscard]] Result<> check_manager_lasts();

}  // namespace berth::agent::systemd
