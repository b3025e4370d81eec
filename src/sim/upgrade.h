#pragma once

#include <string>
#include <vector>

#include "sim/question.h"

namespace berth {

/// The result of draining all the nodes that have one value of a label.
struct DrainTrial {
  std::string value;
  int nodes = 0;
  int moves = 0;
  /// Until it was over, or could go no further.
  Duration took{};
  /// The pods that keep it from finishing.
  std::vector<PlannedMove> blockers;
  /// The keys of the deployments that had no healthy pod for some of the time.
  std::vector<std::string> interrupted;
};

/// Plays a rolling upgrade at the end of the scenario: it drains the nodes of each value of the label in turn, and
/// opens them again before the next. Fails if no node has the label.
[[nodiscard]] Result<std::vector<DrainTrial>> drain_each(const Scenario& scenario, const std::string& label,
                                                         const QuestionOptions& options);

}  // namespace berth
