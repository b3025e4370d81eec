#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/simulation.h"

// What the questions that are asked at the end of a scenario have in common.
namespace berth {

struct QuestionOptions {
  std::uint64_t seed = 0;
  Kernel kernel = Kernel::vector();
  /// Told what is being done, and the fraction that is over, or a negative number.
  std::function<void(const std::string&, double)> on_progress = [](const std::string& /*doing*/, double /*share*/) {};
};

/// When the question is asked. Without events there is nothing to wait for but the pods' start, and waiting longer
/// would let rebalancing move them.
[[nodiscard]] Duration time_of_question(const Scenario& scenario);
[[nodiscard]] std::unique_ptr<Simulation> played_to_the_question(const Scenario& scenario,
                                                                 const QuestionOptions& options);

/// Plays on until no deployment is updating, moving or starting a pod and no drain can go further, or for a day.
void run_until_still(Simulation& simulation);

using NodeGroups = std::map<std::string, std::vector<std::string>>;
/// The names of the nodes, by their value of the label. Fails if none has it.
[[nodiscard]] Result<NodeGroups> nodes_by_value(const Snapshot& cluster, const std::string& label);

}  // namespace berth
