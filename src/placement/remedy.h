#pragma once

#include <string>

#include "placement/ranking.h"

namespace berth {

/// A sentence with the smallest change that would let one more pod onto one of `nodes`; empty if one fits already, or
/// no change is known. Fewer changes are smaller, and then those that give up less of what the pod asks for.
/// It makes every check on every node, so it is for when somebody asks.
[[nodiscard]] std::string find_remedy(const Ranking& ranking, const NodeSet& nodes);

}  // namespace berth
