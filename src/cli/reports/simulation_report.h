#pragma once

#include <functional>

#include "formats/json.h"
#include "sim/simulation.h"

namespace berth::cli {

/// Prints the timeline and how each deployment fared. Returns the exit status.
[[nodiscard]] int report_simulation(Simulation& simulation, bool json);

// The parts of `--json` that the web page has too.
[[nodiscard]] Json simulated_deployments(Simulation& simulation);
[[nodiscard]] Json simulation_stats(const Simulation& simulation);
/// Visits each entry of the timeline as JSON: the events and the scenario's remarks, in order.
void for_each_entry(const Simulation& simulation, const std::function<void(Json)>& visit);

}  // namespace berth::cli
