#pragma once

#include <string>

#include "control/state/cluster.h"
#include "model/result.h"

// Finds what a user names. Each fails with a message that says what to do instead.
namespace berth {

[[nodiscard]] Result<const NodeEntry*> require_node(const Cluster& cluster, const std::string& name);
/// By its id, or the start of it.
[[nodiscard]] Result<const Pod*> require_pod(const Cluster& cluster, const std::string& name);
/// By `project/name`, or by name alone where only one project has it. A removed deployment is not found.
[[nodiscard]] Result<const DeploymentEntry*> require_deployment(const Cluster& cluster, const std::string& name);
/// The key of a deployment that has volumes, named in the same way. The deployment itself may be gone.
[[nodiscard]] Result<std::string> require_volume_owner(const Cluster& cluster, const std::string& name);

/// Fails unless the name is empty, for the main program, or that of one of the pod's tasks.
[[nodiscard]] Result<> require_task(const Cluster& cluster, const Pod& pod, const std::string& task);

}  // namespace berth
