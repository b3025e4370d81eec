#pragma once

#include <string>

#include "control/state/cluster.h"
#include "model/result.h"

// Finds what a user names. Each fails with a message that says what to do instead. Given a `project`, it does as if
// there were no other.
namespace berth {

/// Whether the deployment's key is of that project. Any is of the empty one.
[[nodiscard]] inline bool is_within(std::string_view key, std::string_view project) {
  return project.empty() || project_in(key) == project;
}

[[nodiscard]] Result<const NodeEntry*> require_node(const Cluster& cluster, const std::string& name);
/// By its id, or the start of it.
[[nodiscard]] Result<const Pod*> require_pod(const Cluster& cluster, const std::string& name,
                                             std::string_view project = {});
/// By `project/name`, or by name alone where only one project has it. A removed deployment is not found.
[[nodiscard]] Result<const DeploymentEntry*> require_deployment(const Cluster& cluster, const std::string& name,
                                                                std::string_view project = {});
/// The key of a deployment that has volumes, named in the same way. The deployment itself may be gone.
[[nodiscard]] Result<std::string> require_volume_owner(const Cluster& cluster, const std::string& name,
                                                       std::string_view project = {});

/// Fails unless the name is empty, for the main program, or that of one of the pod's tasks.
[[nodiscard]] Result<> require_task(const Cluster& cluster, const Pod& pod, const std::string& task);

}  // namespace berth
