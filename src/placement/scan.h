#pragma once

#include <vector>

#include "placement/shortlist.h"

// Each function scans the fleet once, and considers the nodes that have room and are not `excluded`.
namespace berth {

/// The `wanted` best of each cell.
[[nodiscard]] Shortlist scan(const Ranking& ranking, const Cells& cells, std::size_t wanted, const NodeSet& excluded);

/// The `wanted` best of all that fit, best first. It needs no cells, and so suits a lone replica.
[[nodiscard]] std::vector<Rank> scan_for_best(const Ranking& ranking, std::size_t wanted, const NodeSet& excluded);
/// It also adds to `nodes_ranked` those that it could not pass over.
[[nodiscard]] std::vector<Rank> scan_for_best(const Ranking& ranking, std::size_t wanted, const NodeSet& excluded,
                                              std::size_t& nodes_ranked);

}  // namespace berth
