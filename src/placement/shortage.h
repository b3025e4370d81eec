#pragma once

#include <string>

#include "model/explanation.h"
#include "placement/ranking.h"

namespace berth {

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
