#pragma once

#include "model/spec.h"

namespace berth {

/// Rises whenever agents learn keys that an older one would silently ignore. Release 0.1.0 is level 0.
constexpr int kAgentLevel = 1;

/// The lowest level of an agent that can run the template as it is meant.
[[nodiscard]] int agent_level_for(const PodTemplate& pod);

}  // namespace berth
