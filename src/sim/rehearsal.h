#pragma once

#include <string>
#include <vector>

#include "sim/question.h"

namespace berth {

/// The result of losing all the nodes that have one value of a label, or one of two.
struct Loss {
  /// A deployment that lost pods, or that has none running before the loss or after it.
  struct Casualty {
    std::string deployment;
    /// Its running pods: before the loss, at the worst, and once the cluster has settled.
    int before;
    int least;
    int after;
    bool recovered;
    /// If it recovered, how long that took.
    Duration recovery{};
    /// Why it went down, or did not recover.
    std::string reason;
    /// Whether it is a system deployment of which no node is left. It counts as recovered, since nothing is pending.
    bool has_no_node_left = false;

    [[nodiscard]] bool never_ran() const { return before == 0; }
    [[nodiscard]] bool went_down() const { return least == 0; }
  };

  /// Two are joined by " and ".
  std::string value;
  int nodes = 0;
  std::vector<Casualty> casualties;
};

/// Runs the scenario once for each value of the label or, `in_pairs`, for each two, and at its end cuts the power of
/// their nodes. Fails if no node has the label.
[[nodiscard]] Result<std::vector<Loss>> lose_each(const Scenario& scenario, const std::string& label, bool in_pairs,
                                                  const QuestionOptions& options);

}  // namespace berth
