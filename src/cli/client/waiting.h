#pragma once

#include "cli/client/client.h"

// Commands that wait tell their progress on standard error, a line for each change.
namespace berth::cli {

/// Until each replica that has a node is healthy or has finished. Returns the deployment as it then stands, and fails
/// where its update fails, its pods keep crashing or `--timeout` passes.
[[nodiscard]] Result<Json> wait_for_deployment(const Arguments& arguments, Json deployment);

/// Until the node is drained or gone.
[[nodiscard]] Result<Json> wait_for_drain(const Arguments& arguments, const std::string& node);

/// Checks `--timeout`, so that a bad one is refused before anything is changed.
[[nodiscard]] Result<> check_timeout(const Arguments& arguments);

[[nodiscard]] Parameter timeout_option();

/// Until the deployments of these moves are at rest.
Result<> wait_for_moves(const Arguments& arguments, const Json& moves);
/// Until the deployment, which the view names, has no pod that is still stopping.
[[nodiscard]] Result<Json> wait_for_removal(const Arguments& arguments, const Json& removed);

}  // namespace berth::cli
