#include "placement/score_table.h"

#include <limits>
#include <numeric>

namespace berth {

void ScoreTable::resize(std::size_t blocks) {
  // The padding after the last node gets the lowest base and the highest cost, so it never wins or raises a bound.
  constexpr double kHuge = 1e100;
  nodes_.base.resize(blocks * kBlock, -kHuge);
  blocks_.base.resize(blocks);
  least_order_.resize(blocks);
  for (const Dimension d : kDimensions) {
    if (!charges(d)) continue;
    nodes_.cost[d].resize(blocks * kBlock, kHuge);
    blocks_.cost[d].resize(blocks);
  }
}

void ScoreTable::update(NodeId node, const Occupancy& occupancy) {
  const Weights terms = occupancy.terms(strategy_.weights);
  nodes_.base[node] = std::accumulate(terms.begin(), terms.end(), 0.0);
  stale_.set(static_cast<NodeId>(node / kBlock));
}

void ScoreTable::update_capacity(NodeId node, const Occupancy& occupancy) {
  for (const Dimension d : kDimensions) {
    if (charges(d)) nodes_.cost[d][node] = occupancy.cost(strategy_.weights, d);
  }
  update(node, occupancy);
}

void ScoreTable::invalidate_bounds() {
  for (NodeId block = 0; block < blocks_.base.size(); ++block) stale_.set(block);
}

void ScoreTable::price(const Resources& request, Probe& probe) const { price(nodes_, request, probe); }

void ScoreTable::price(const Columns& columns, const Resources& request, Probe& probe) const {
  probe.base = columns.base.data();
  probe.costs.reserve(kDimensions.size());
  for (const Dimension d : kDimensions) {
    if (charges(d) && request[d] > 0) probe.costs.push_back({columns.cost[d].data(), static_cast<double>(request[d])});
  }
}

// The bound is computed by the same operations as a score, and rounding is monotonic, so no score can exceed it.
Probe ScoreTable::bounds(const Resources& request, const double* order, const Kernel& kernel) {
  stale_.for_each([&](std::size_t block) {
    const std::size_t first = block * kBlock;
    blocks_.base[block] = kernel.greatest(&nodes_.base[first]);
    least_order_[block] = kernel.least(order + first);
    for (const Dimension d : kDimensions) {
      if (charges(d)) blocks_.cost[d][block] = kernel.least(&nodes_.cost[d][first]);
    }
  });
  stale_ = {};
  Probe probe;
  probe.order = least_order_.data();
  price(blocks_, request, probe);
  return probe;
}

}  // namespace berth
