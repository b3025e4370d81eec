#pragma once

#include <span>
#include <vector>

#include "placement/ranking.h"

namespace berth {

/// A running pod that scaling down might remove.
struct Tenant {
  NodeId node;
  int replica;
  /// What it has reserved.
  const PodTemplate* pod;
  std::span<const int> gpus{};
};

/// Picks `count` pods to remove, one after another. Each time it takes the pod whose node would rank worst for placing
/// that pod again; a tie goes to the highest replica number. Returns their positions in `tenants`.
/// The ranking must count every tenant as staying. It and the fleet are left as they were.
[[nodiscard]] std::vector<std::size_t> choose_leavers(Ranking& ranking, std::span<const Tenant> tenants,
                                                      std::size_t count);

}  // namespace berth
