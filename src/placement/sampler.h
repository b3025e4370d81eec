#pragma once

#include <cstdint>
#include <vector>

#include "model/random.h"
#include "placement/ranking.h"

namespace berth {

/// Where `node_limit` is set, picks the random sample of nodes that is ranked for each replica.
class Sampler {
 public:
  explicit Sampler(std::uint64_t seed) : random_(seed) {}

  /// How many nodes each replica ranks. 0 is all of them.
  [[nodiscard]] static std::size_t size_for(const Ranking& ranking);

  /// The first `size` nodes that fit, in a fresh random order, and the preferred node if it fits.
  [[nodiscard]] std::vector<NodeId> draw(const Ranking& ranking, std::size_t size, const NodeSet& excluded);

 private:
  Random random_;
  /// Every node once. Each draw shuffles only as much of it as it visits.
  std::vector<NodeId> deck_;
};

}  // namespace berth
