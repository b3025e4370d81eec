#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/explanation.h"
#include "placement/node_group.h"
#include "placement/ranking.h"

namespace berth {

/// The nodes that failed one check first.
struct Exclusion {
  Refusal refusal{};
  NodeGroup nodes;
  /// For a resource, the node with the most of it free, and how much that is.
  NodeId closest = kNoNode;
  std::int64_t most_free = -1;
};

/// For a refusal by Check::Taint or Check::EvictingTaint.
[[nodiscard]] Taint taint_behind(const Ranking& ranking, NodeId node, Refusal refusal);

/// Groups those of the nodes that do not fit, in the order of the checks.
[[nodiscard]] std::vector<Exclusion> find_exclusions(const Ranking& ranking, std::span<const NodeId> nodes);
/// To follow the nodes' names and "is" or "are".
[[nodiscard]] std::string describe(const Ranking& ranking, const Exclusion& exclusion);

/// Why none of `nodes` fits, with what came closest.
[[nodiscard]] Shortage find_shortage(const Ranking& ranking, const NodeSet& nodes);
[[nodiscard]] inline Shortage find_shortage(const Ranking& ranking) {
  return find_shortage(ranking, ranking.fleet().workers());
}

/// For a deployment with a pod that fits nowhere: suggests `least_waste` if enough GPUs are free in all. Else empty.
[[nodiscard]] std::string advice_on_stranded_gpus(const Fleet& fleet, const Spec& pending);

/// One node's refusal, to follow its name and "is": `short of memory (asks 48 GiB; 31 GiB is free)`.
[[nodiscard]] std::string describe(const Ranking& ranking, NodeId node, Refusal refusal);

}  // namespace berth
