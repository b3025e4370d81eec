#pragma once

#include <string>

#include "sim/simulation.h"

namespace berth {

struct Verdict {
  bool met;
  std::string message;
};

/// Pods that run are counted on the machines. All else is as the server has stored it.
[[nodiscard]] Verdict judge(Simulation& simulation, const Expectation& expectation);

}  // namespace berth
