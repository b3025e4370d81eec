#include "placement/placer.h"

#include <algorithm>

namespace berth {

Placer::Placer(Ranking& ranking, Sampler& sampler, std::size_t replicas, NodeSet excluded)
    : ranking_(ranking),
      sampler_(sampler),
      excluded_(std::move(excluded)),
      sample_size_(Sampler::size_for(ranking)),
      remaining_(std::max<std::size_t>(1, replicas)) {}

std::optional<Choice> Placer::choose(bool explain) {
  if (sample_size_ > 0) return choose_from_sample(explain);
  if (!bracket_ || (explain && !keeps_runners_up_)) {
    // Each replica changes one node, so no cell can be drawn on for more nodes than there are replicas.
    keeps_runners_up_ = explain;
    if (!cells_) cells_.emplace(ranking_);
    Shortlist shortlist = scan(ranking_, *cells_, remaining_ + (explain ? kRunnersUp : 0), excluded_);
    bracket_.emplace(ranking_, *cells_, std::move(shortlist), Bracket::Seeks::Best);
  }
  const Merit* winner = bracket_->winner();
  if (winner == nullptr) return std::nullopt;
  Choice choice{winner->node, winner->score};
  if (explain) choice.explanation = ranking_.explain(bracket_->leaders(1 + kRunnersUp));
  return choice;
}

std::optional<Choice> Placer::choose_from_sample(bool explain) {
  std::vector<Rank> ranks;
  for (const NodeId node : sampler_.draw(ranking_, sample_size_, excluded_)) ranks.push_back(ranking_.rank(node));
  if (ranks.empty()) return std::nullopt;
  const auto shown = ranks.begin() + static_cast<std::ptrdiff_t>(std::min(ranks.size(), explain ? 1 + kRunnersUp : 1));
  std::partial_sort(ranks.begin(), shown, ranks.end(), [](const Rank& a, const Rank& b) { return a.beats(b); });
  Choice choice{ranks[0].merit.node, ranks[0].merit.score, static_cast<int>(ranks.size())};
  if (explain) {
    std::vector<NodeId> leaders;
    for (auto rank = ranks.begin(); rank != shown; ++rank) leaders.push_back(rank->merit.node);
    choice.explanation = ranking_.explain(leaders);
  }
  return choice;
}

void Placer::placed(NodeId node) {
  ranking_.count(node, 1);
  if (--remaining_ == 0 || !bracket_) return;
  const bool has_room = !ranking_.filter().short_of_room(node) && !ranking_.full(node);
  bracket_->advance(has_room ? std::optional(ranking_.merit(node)) : std::nullopt);
}

std::optional<Choice> choose_one(Ranking& ranking, Sampler& sampler, std::span<const NodeId> crashed_on,
                                 const NodeSet& excluded) {
  NodeSet passed_over = excluded;
  for (const NodeId node : crashed_on) passed_over.set(node);
  auto choice = Placer(ranking, sampler, 1, std::move(passed_over)).choose(true);

  for (const NodeId node : crashed_on) {
    if (excluded.has(node) || ranking.refusal(node)) continue;
    Choice last_resort = given_node(ranking, node);
    last_resort.explanation.ranked[0].crashed_here = true;
    if (!choice) {
      choice = std::move(last_resort);
    } else if (Explanation& why = choice->explanation; why.ranked.size() <= kRunnersUp) {
      why.ranked.push_back(std::move(last_resort.explanation.ranked[0]));
      if (why.ranked.size() == 2) why.line = 1;
    }
  }
  return choice;
}

Choice given_node(const Ranking& ranking, NodeId node) {
  return {node, ranking.probe().score(node), 0, ranking.explain({&node, 1})};
}

}  // namespace berth
