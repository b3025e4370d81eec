#include "placement/leaving.h"

#include <algorithm>
#include <unordered_map>

#include "placement/bracket.h"

namespace berth {
namespace {

void take_out(Ranking& ranking, const Tenant& tenant, int times) {
  ranking.fleet().reserve_on(tenant.node, *tenant.pod, tenant.gpus, -times);
  ranking.count(tenant.node, -times);
}

/// The resource score, where a request that exceeds what is free on an overcommitted node leaves 0 free and not less.
double score_on(const Ranking& ranking, NodeId node) {
  double score = ranking.score(node);
  const Strategy& strategy = ranking.strategy();
  if (!strategy.scores_after_placing()) return score;
  const Occupancy& occupancy = ranking.fleet()[node];
  for (const Dimension d : kDimensions) {
    const std::int64_t lacking = occupancy.declares(d) ? ranking.demand().pod.resources[d] - occupancy.free(d) : 0;
    if (lacking > 0) score += occupancy.cost(strategy.weights, d) * static_cast<double>(lacking);
  }
  return score;
}

Merit merit_without(Ranking& ranking, const Tenant& tenant) {
  take_out(ranking, tenant, 1);
  Merit merit = ranking.merit(tenant.node, score_on(ranking, tenant.node));
  take_out(ranking, tenant, -1);
  merit.order = tenant.replica;
  return reversed(merit);
}

}  // namespace

std::vector<std::size_t> choose_leavers(Ranking& ranking, std::span<const Tenant> tenants, std::size_t count) {
  std::unordered_map<NodeId, std::vector<std::size_t>> on_node;  // The highest replica last.
  NodeSet nodes;
  for (std::size_t i = 0; i < tenants.size(); ++i) {
    on_node[tenants[i].node].push_back(i);
    nodes.set(tenants[i].node);
  }
  const Cells cells(ranking);
  Shortlist shortlist(cells, nodes, std::max<std::size_t>(1, count));
  for (auto& [node, pods] : on_node) {
    std::ranges::sort(pods, {}, [&](std::size_t i) { return tenants[i].replica; });
    shortlist.offer(cells.of(node), merit_without(ranking, tenants[pods.back()]));
  }

  Bracket bracket(ranking, cells, std::move(shortlist), Seeks::Worst);
  std::vector<std::size_t> leavers;
  while (leavers.size() < count && bracket.winner() != nullptr) {
    std::vector<std::size_t>& pods = on_node[bracket.winner()->node];
    take_out(ranking, tenants[leavers.emplace_back(pods.back())], 1);
    pods.pop_back();
    bracket.advance(pods.empty() ? std::nullopt : std::optional(merit_without(ranking, tenants[pods.back()])));
  }
  for (const std::size_t i : leavers) take_out(ranking, tenants[i], -1);
  return leavers;
}

}  // namespace berth
