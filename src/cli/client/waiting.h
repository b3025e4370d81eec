#pragma once

#include "cli/client/client.h"

// What `--wait` does. These functions poll the server, show progress on standard error, and fail once `--timeout`
// passes.
namespace berth::cli {

/// Waits until the server reports the deployment as settled, and returns it as it then stands. Fails if it is stopped,
/// its update fails, or its pods fail or keep crashing.
[[nodiscard]] Result<Json> wait_for_deployment(const Arguments& arguments, Json deployment);

/// Waits until the node is drained or removed. Fails if the drain is called off.
[[nodiscard]] Result<Json> wait_for_drain(const Arguments& arguments, const std::string& node);

/// Checks `--timeout`, so that a bad one is refused before anything is changed.
[[nodiscard]] Result<> check_timeout(const Arguments& arguments);

[[nodiscard]] Parameter timeout_option();

/// Waits until the deployment of each of these moves has settled.
Result<> wait_for_moves(const Arguments& arguments, const Json& moves);
/// Waits until no pod of the removed deployment is still stopping.
[[nodiscard]] Result<Json> wait_for_removal(const Arguments& arguments, const Json& removed);

}  // namespace berth::cli
