#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/simulation.h"

namespace berth::test {

/// What a dry run said that a request would do. Each check throws where it does not hold.
class Prediction {
 public:
  /// Plays the request and undoes it, as the server does, and checks that this leaves nothing behind.
  Prediction(Simulation& simulation, const Action& action);

  /// To be called once the real request has been stored: it caused the same events, and treated each pod as planned.
  void check_against_real(Simulation& simulation) const;

 private:
  std::vector<std::string> events_;
  std::vector<PlannedMove> plan_;
  /// How many events the simulation had when the real request began.
  std::size_t events_before_ = 0;
};

}  // namespace berth::test
