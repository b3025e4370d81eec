#include "placement/scan.h"

#include <algorithm>
#include <array>

namespace berth {
namespace {

/// Calls `offer` with the merit of each node that could be among the best. `offer` may return a merit whose score and
/// order later nodes must beat, or null. A block in which no node can do so is skipped without being scored.
template <class Offer>
void sweep(const Ranking& ranking, const NodeSet& excluded, Offer offer) {
  const Filter& filter = ranking.filter();
  Fleet& fleet = ranking.fleet();
  // The preferred node wins whatever it scores, so no bar may keep it out.
  const NodeId preferred = filter.preferred();
  if (filter.eligible().has(preferred) && !excluded.has(preferred) && !filter.short_of_room(preferred) &&
      !ranking.full(preferred) && !ranking.out_of_reach(preferred))
    offer(ranking.merit(preferred));

  const Probe bounds = fleet.bounds(ranking.strategy(), ranking.demand().pod.resources);
  // A counted resource, which comes first among the needs, is often used up on a whole block.
  const Resources& request = ranking.demand().pod.resources;
  const Term* scarce = request.countable.empty() && request.gpu_share == 0 ? nullptr : ranking.probe().needs.data();
  Bar bar;
  std::array<double, kBlock> scores;
  for (std::size_t block = 0; block < filter.eligible().blocks(); ++block) {
    if (!bar.beaten_by(bounds.score(block), bounds.order[block])) continue;
    if (scarce != nullptr && fleet.kernel().greatest(scarce->column + block * kBlock) < scarce->amount) continue;
    std::uint64_t nodes = ranking.candidates(block) & ~excluded.word(block);
    if (nodes == 0) continue;
    nodes &= fleet.kernel().score_block(ranking.probe(), block * kBlock, bar, scores.data());
    for_each_bit(nodes, [&](unsigned i) {
      const auto node = static_cast<NodeId>(block * kBlock + i);
      if (node == preferred || !bar.beaten_by(scores[i], fleet.order(node)) || ranking.full(node)) return;
      if (const Merit* last = offer(ranking.merit(node, scores[i]))) bar = {last->score, last->order};
    });
  }
}

/// Whether no node but the preferred one could beat it on a line down to the rule score.
bool is_best_on_rules(const Ranking& ranking, const Rank& rank, Exact ceiling) {
  return rank.merit.lead <= Merit::kNotPreferred && rank.zero_shares == ranking.least_zero_shares() &&
         rank.rule_score == ceiling;
}

/// Under a lone spread, the nodes whose value scores below the best. It is empty where listing them would cost too
/// much.
NodeSet held_back_by_spreads(const Ranking& ranking) {
  constexpr std::size_t kMostValuesListed = 32;
  if (ranking.spreads().size() != 1 || ranking.spreads()[0].column().size() > LabelColumn::kFewValues) return {};
  const SpreadTally& spread = ranking.spreads()[0];
  const Exact best = spread.best_term();
  std::vector<ValueId> behind;
  for (ValueId value = 1; value < spread.column().size(); ++value) {
    if (spread.has_share(value) && spread.term(value) < best) behind.push_back(value);
  }
  NodeSet nodes;
  if (behind.size() > kMostValuesListed) return nodes;
  for (const ValueId value : behind) nodes.add(spread.column().nodes_by_value()[value]);
  return nodes;
}

std::vector<Rank> best_of_rest(const Ranking& ranking, std::size_t wanted, const NodeSet& excluded,
                               std::size_t& nodes_ranked) {
  const Exact ceiling = ranking.best_rule_score();
  std::vector<Rank> best;
  best.reserve(wanted + 1);
  sweep(ranking, excluded, [&](const Merit& merit) -> const Merit* {
    const Rank rank = ranking.rank(merit);
    ++nodes_ranked;
    if ((best.size() == wanted && !rank.beats(best.back())) || ranking.crowded(merit.node)) return nullptr;
    if (!ranking.neighbours().empty() && ranking.neighbours().refusal(merit.node)) return nullptr;
    best.insert(std::ranges::find_if(best, [&](const Rank& other) { return rank.beats(other); }), rank);
    if (best.size() > wanted) best.pop_back();
    const Rank& last = best.back();
    const bool sets_a_bar = best.size() == wanted && is_best_on_rules(ranking, last, ceiling) &&
                            ranking.unbeatable_but_for_score(last.merit);
    return sets_a_bar ? &last.merit : nullptr;
  });
  return best;
}

}  // namespace

Shortlist scan(const Ranking& ranking, const Cells& cells, std::size_t wanted, const NodeSet& excluded) {
  Shortlist shortlist(cells, ranking.filter().eligible(), wanted);
  sweep(ranking, excluded, [&](const Merit& merit) {
    shortlist.offer(cells.of(merit.node), merit);
    const Merit* last = shortlist.lowest_bar();
    return last != nullptr && ranking.unbeatable_but_for_score(*last) ? last : nullptr;
  });
  return shortlist;
}

std::vector<Rank> scan_for_best(const Ranking& ranking, std::size_t wanted, const NodeSet& excluded) {
  std::size_t nodes_ranked = 0;
  return scan_for_best(ranking, wanted, excluded, nodes_ranked);
}

std::vector<Rank> scan_for_best(const Ranking& ranking, std::size_t wanted, const NodeSet& excluded,
                                std::size_t& nodes_ranked) {
  // Nodes that a spread or the affinities hold back can be left out, if enough others reach a rule score that they
  // cannot.
  NodeSet passed_over = held_back_by_spreads(ranking);
  passed_over.add(ranking.behind_on_affinities());
  if (passed_over.blocks() > 0) {
    passed_over.set(ranking.filter().preferred(), false);
    passed_over.add(excluded);
    std::vector<Rank> best = best_of_rest(ranking, wanted, passed_over, nodes_ranked);
    if (best.size() == wanted && is_best_on_rules(ranking, best.back(), ranking.best_rule_score())) return best;
  }
  return best_of_rest(ranking, wanted, excluded, nodes_ranked);
}

}  // namespace berth
