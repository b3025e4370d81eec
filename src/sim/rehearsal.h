#pragma once

#include <string>
#include <vector>

#include "model/result.h"
#include "model/scenario.h"
#include "placement/kernel.h"

namespace berth {

/// The result of losing all the nodes that have one value of a label.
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

    [[nodiscard]] bool went_down() const { return least == 0; }
  };

  std::string value;
  int nodes = 0;
  std::vector<Casualty> casualties;
};

/// Runs the scenario once for each value of the label, and at its end cuts the power of the nodes with that value.
/// Fails if no node has the label.
[[nodiscard]] Result<std::vector<Loss>> lose_each(const Scenario& scenario, const std::string& label,
                                                  std::uint64_t seed, Kernel kernel);

}  // namespace berth
