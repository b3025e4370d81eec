#pragma once

#include <string>
#include <vector>

#include "control/reconcile/destination.h"
#include "model/result.h"

namespace berth {

struct Rebalancing {
  struct Load {
    std::string node;
    double before;
    double after;
  };

  std::vector<PlannedMove> moves;
  /// The utilisation of each node that takes pods, by name.
  std::vector<Load> loads;
  /// What could not be done, and why.
  std::vector<std::string> notes;
};

/// Repairs rules and relieves the nodes above the threshold, leaving alone the pods that were moved lately.
void rebalance_by_timer(Cluster& cluster);

/// The same, and then evens the load or, where the strategy packs, empties nodes. With a `source` it only brings that
/// node down to the mean.
Result<Rebalancing> rebalance(Cluster& cluster, const std::string& source);

}  // namespace berth
