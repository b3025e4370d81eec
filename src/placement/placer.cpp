#include "placement/placer.h"

#include <algorithm>
#include <utility>

#include "placement/scan.h"

namespace berth {

Placer::Placer(Ranking& ranking, Sampler& sampler, std::size_t replicas, NodeSet excluded)
    : ranking_(ranking),
      sampler_(sampler),
      excluded_(std::move(excluded)),
      sample_size_(Sampler::size_for(ranking)),
      remaining_(std::max<std::size_t>(1, replicas)) {}

std::optional<Choice> Placer::choose(bool explain) {
  if (sample_size_ > 0) return choose_from_sample(explain);
  const std::size_t runners_up = explain ? kRunnersUp : 0;
  // A bracket does not follow the counts of neighbours, so each replica that has any takes a scan of its own.
  // So do a few replicas with a spread on many nodes, while that is less work than sorting every node into a cell.
  constexpr std::size_t kNodesForAScan = 500;
  const bool is_cheaper =
      !ranking_.spreads().empty() && remaining_ * (kNodesForAScan + last_scan_ranked_) <= ranking_.fleet().size();
  if (!bracket_ && (remaining_ == 1 || !ranking_.neighbours().empty() || is_cheaper)) {
    last_scan_ranked_ = 0;
    return first_of(scan_for_best(ranking_, 1 + runners_up, excluded_, last_scan_ranked_), explain);
  }
  if (!bracket_) scan_deeper(runners_up);
  while (true) {
    const std::vector<NodeId> leaders = explain ? bracket_->leaders(1 + runners_up) : std::vector<NodeId>();
    const Merit* winner = bracket_->winner();
    if (bracket_->ran_short()) {
      scan_deeper(runners_up);
    } else if (winner == nullptr) {
      return std::nullopt;
    } else {
      return Choice{winner->node, winner->score, 0, explain ? explain_choice(leaders, 0) : Explanation()};
    }
  }
}

// A shortlist never needs more nodes of a cell than there are replicas, since each replica changes one node. Most cells
// get about an even share of the replicas, so the first scan keeps a little more than that.
void Placer::scan_deeper(std::size_t runners_up) {
  constexpr std::size_t kGrowth = 4;
  if (!cells_) cells_.emplace(ranking_);
  const std::size_t share = remaining_ / cells_->size();
  depth_ = runners_up + std::min(remaining_, depth_ == 0 ? share + share / 4 + 2 : kGrowth * depth_);
  bracket_.emplace(ranking_, *cells_, scan(ranking_, *cells_, depth_, excluded_), Seeks::Best);
}

std::optional<Choice> Placer::choose_from_sample(bool explain) {
  std::vector<Rank> ranks;
  for (const NodeId node : sampler_.draw(ranking_, sample_size_, excluded_)) ranks.push_back(ranking_.rank(node));
  const auto ranked = static_cast<int>(ranks.size());
  const auto shown = ranks.begin() + static_cast<std::ptrdiff_t>(std::min(ranks.size(), explain ? 1 + kRunnersUp : 1));
  std::partial_sort(ranks.begin(), shown, ranks.end(), [](const Rank& a, const Rank& b) { return a.beats(b); });
  ranks.erase(shown, ranks.end());
  return first_of(ranks, explain, ranked);
}

std::optional<Choice> Placer::first_of(std::span<const Rank> ranks, bool explain, int nodes_ranked) {
  if (ranks.empty()) return std::nullopt;
  Choice choice{ranks[0].merit.node, ranks[0].merit.score, nodes_ranked};
  if (!explain) return choice;
  std::vector<NodeId> leaders;
  for (const Rank& rank : ranks) leaders.push_back(rank.merit.node);
  choice.explanation = explain_choice(leaders, nodes_ranked);
  return choice;
}

Explanation Placer::explain_choice(std::span<const NodeId> leaders, int nodes_ranked) {
  if (!narrator_) narrator_.emplace(ranking_, excluded_);
  // A sample that could not be filled holds every node that fits.
  const std::size_t sample = std::cmp_less(nodes_ranked, sample_size_) ? 0 : nodes_ranked;
  Explanation explanation = ranking_.explain(leaders);
  explanation.why = narrator_->tell(leaders, sample);
  return explanation;
}

void Placer::placed(NodeId node) {
  ranking_.count(node, 1);
  if (--remaining_ == 0 || !bracket_) return;
  const bool has_room = ranking_.fleet().has_room(node, ranking_.demand().pod) && !ranking_.full(node);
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
      last_resort.explanation.why = {"The replica has had to leave every node that can take it, and left " +
                                     ranking.fleet()[node].name + " longest ago."};
      choice = std::move(last_resort);
    } else if (Explanation& why = choice->explanation; why.ranked.size() <= kRunnersUp) {
      why.ranked.push_back(std::move(last_resort.explanation.ranked[0]));
      if (why.ranked.size() == 2) why.line = static_cast<int>(RuleLine::NotCrashedOn);
    }
  }
  return choice;
}

Choice given_node(const Ranking& ranking, NodeId node) {
  return {node, ranking.score(node), 0, ranking.explain({&node, 1})};
}

}  // namespace berth
