#pragma once

#include <span>
#include <string>
#include <vector>

#include "placement/ranking.h"

namespace berth {

/// Sentences on what puts the winner ahead of each rival, and on the deployment's other preferences. They are in
/// the order of the ranking.
[[nodiscard]] std::vector<std::string> contrast(const Ranking& ranking, NodeId winner, std::span<const NodeId> rivals);

}  // namespace berth
