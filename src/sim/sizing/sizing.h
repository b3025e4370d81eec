#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/machine_type.h"
#include "sim/rehearsal.h"

namespace berth {

/// What to buy for a cluster's deployments, and what the cluster could do without.
struct Sizing {
  struct Purchase {
    std::string type;
    /// Empty where there are no zones. See `zones_of`.
    std::string zone;
    int count = 0;
    double price = 0;
  };

  std::vector<Purchase> purchases;
  std::vector<NodeSpec> nodes;
  double cost = 0;
  /// No mix costs less.
  double lower_bound = 0;
  /// The rehearsal of those nodes.
  std::vector<Loss> losses;
  /// The deployments that no machines would make recover, with the reasons.
  std::map<std::string, std::string> excused;
  /// Of today's nodes. If it does not pass as it is, there are none, and `today_falls_short` says why.
  std::vector<std::string> spare;
  std::string today_falls_short;
};

/// `label` is that whose values may each be lost, or is empty. The scenario's events are not played.
[[nodiscard]] Result<Sizing> size_cluster(const Scenario& cluster, std::span<const MachineType> given,
                                          const std::string& label, const QuestionOptions& options);

}  // namespace berth
