#pragma once

#include <vector>

#include "server/api/route.h"

namespace berth {

/// Every route under /api/v1 but the agents' WebSocket. The two that stream need state of their own, so the caller
/// gives their handlers.
[[nodiscard]] std::vector<Route> route_table(Route::StreamHandler events, Route::StreamHandler logs,
                                             Route::StreamHandler exec);

}  // namespace berth
