#include "placement/sampler.h"

#include <algorithm>
#include <bit>

namespace berth {

std::size_t Sampler::size_for(const Ranking& ranking) {
  const int limit = ranking.fleet().config().node_limit;
  const Demand& demand = ranking.demand();
  if (limit == 0) return 0;
  if (!demand.rules.affinities.empty() || !demand.rules.spreads.empty()) {
    return std::min(std::max(2, demand.replicas), limit);
  }
  if (demand.kind == Kind::Batch) return 2;
  const std::size_t nodes = std::max<std::size_t>(1, ranking.filter().nodes_in_scope());
  return std::max<std::size_t>(2, std::bit_width(nodes - 1));
}

std::vector<NodeId> Sampler::draw(const Ranking& ranking, std::size_t size, const NodeSet& excluded) {
  while (deck_.size() < ranking.fleet().size()) deck_.push_back(static_cast<NodeId>(deck_.size()));
  const auto fits = [&](NodeId node) {
    return ranking.filter().eligible().has(node) && !excluded.has(node) && !ranking.refusal(node);
  };
  std::vector<NodeId> drawn;
  for (std::size_t i = 0; i < deck_.size() && drawn.size() < size; ++i) {
    std::swap(deck_[i], deck_[i + random_.below(deck_.size() - i)]);
    if (fits(deck_[i])) drawn.push_back(deck_[i]);
  }
  const NodeId preferred = ranking.filter().preferred();
  if (fits(preferred) && std::ranges::find(drawn, preferred) == drawn.end()) drawn.push_back(preferred);
  return drawn;
}

}  // namespace berth
