#pragma once

#include <string>
#include <vector>

#include "control/reconcile/destination.h"
#include "model/result.h"

namespace berth {

/// What a rebalancing does, for its reply.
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

/// Rebalances the whole cluster or, given a `source`, only brings that node down to the mean utilisation.
Result<Rebalancing> rebalance(Cluster& cluster, const std::string& source);

}  // namespace berth
