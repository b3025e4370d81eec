#pragma once

#include "sim/simulation.h"

namespace berth::cli {

/// Prints the timeline and how each deployment fared. Returns the exit status.
[[nodiscard]] int report_simulation(Simulation& simulation, bool json);

}  // namespace berth::cli
