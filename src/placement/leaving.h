#pragma once

#include <span>
#include <vector>

#include "placement/ranking.h"

namespace berth {

/// A pod that might leave.
struct Tenant {
  NodeId node;
  int replica;
  /// What it has reserved.
  const PodTemplate* pod;
};

/// Picks `count` of the tenants, one after another, each time the one whose place ranks worst with it taken out; of
/// equals, the highest replica. Returns their positions in `tenants`.
/// The ranking must count every tenant as staying. It and the fleet are as before on return.
[[nodiscard]] std::vector<std::size_t> choose_leavers(Ranking& ranking, std::span<const Tenant> tenants,
                                                      std::size_t count);

}  // namespace berth
