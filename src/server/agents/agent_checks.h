#pragma once

#include "model/protocol.h"
#include "model/result.h"

namespace berth {

/// Refuses a message whose names or numbers no honest agent would send, before any of it reaches the cluster.
[[nodiscard]] Result<> check_message(const FromAgent& message);

}  // namespace berth
