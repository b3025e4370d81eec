#pragma once

#include <string>

#include "sim/simulation.h"

namespace berth {

struct Verdict {
  bool met;
  std::string message;
};

/// Compares an expectation with the simulation as it is now. Running pods are counted on the simulated machines, and
/// all else is read from what the server has stored.
[[nodiscard]] Verdict check_expectation(Simulation& simulation, const Expectation& expectation);

}  // namespace berth
