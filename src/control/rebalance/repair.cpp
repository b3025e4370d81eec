#include "control/rebalance/repair.h"

#include <algorithm>
#include <tuple>

namespace berth {
namespace {

/// What is uneven about a pod's place, reckoned with the pod lifted from it.
struct Flaws {
  int group_pods;
  int zero_shares;
  Exact spread_score;
  bool doubled;

  Flaws(const Ranking& ranking, NodeId node)
      : group_pods(ranking.presence(node).group),
        zero_shares(ranking.rank(node).zero_shares),
        spread_score(ranking.spread_score(node)),
        doubled(ranking.prefers_distinct_nodes() && ranking.presence(node).staying > 0) {}

  /// What the other place mends, or null.
  [[nodiscard]] const char* mended_by(const Flaws& other) const {
    if (other.group_pods < group_pods) return "it shares its node with more of its anti-affinity group than it need";
    if (other.zero_shares < zero_shares || other.spread_score > spread_score) return "its spread is uneven";
    return doubled && !other.doubled ? "it shares its node with another replica" : nullptr;
  }
};

/// Spares the search of every node for a pod that no move could help.
bool could_be_better(const Ranking& ranking, NodeId node, const Flaws& flaws) {
  if (flaws.group_pods > 0 || flaws.doubled) return true;
  return std::ranges::any_of(ranking.spreads(), [&](const SpreadTally& spread) {
    const ValueId own = spread.column().of(node);
    return spread.denominator() != 0 && (!spread.has_share(own) || spread.best_term() > spread.term(own));
  });
}

class Repairer {
 public:
  explicit Repairer(LoadPlan& plan) : plan_(plan) {}

  /// Returns whether it moved the piece.
  bool mend(const LoadPlan::Piece& piece) {
    std::optional<Rank> best;
    const char* why = nullptr;
    {
      LoadPlan::Lift lift(plan_, piece);
      const Ranking& ranking = lift.ranking();
      const Flaws flaws(ranking, piece.node);
      if (!could_be_better(ranking, piece.node, flaws)) return false;
      Situation situation{
          {}, lift.here().merit.lead, lift.here().merit.affinity, lift.here().merit.marks, flaws.doubled};
      for (const SpreadTally& spread : ranking.spreads())
        std::get<0>(situation).push_back(spread.column().of(piece.node));
      for (const Ranking::Cap& cap : ranking.caps()) std::get<0>(situation).push_back(cap.column->of(piece.node));
      const bool typical = piece.pod->left.empty() && piece.pod->replaced_by == 0;
      if (typical && hopeless_.contains(situation)) return false;

      ranking.filter().eligible().for_each([&](NodeId node) {
        const Rank rank = ranking.rank(node);
        if (rank.first_difference(lift.here()) > 6 || !rank.beats(best.value_or(lift.here()))) return;
        const char* mended = flaws.mended_by(Flaws(ranking, node));
        if (mended == nullptr || !lift.rank_if_allowed(node)) return;
        best = rank;
        why = mended;
      });
      if (!best && typical) hopeless_.insert(situation);
    }
    if (!best) return false;
    plan_.move(piece, best->merit.node, why);
    hopeless_.clear();
    return true;
  }

 private:
  /// Pods of one deployment that agree in all of this have the same places open to them.
  using Situation = std::tuple<std::vector<ValueId>, int, int, int, bool>;

  LoadPlan& plan_;
  std::set<Situation> hopeless_;
};

/// Those in the worst places first, which takes the fewest moves.
void sort_worst_first(LoadPlan& plan, std::vector<LoadPlan::Piece>& pieces) {
  std::vector<std::pair<Rank, LoadPlan::Piece>> flawed;
  for (LoadPlan::Piece& piece : pieces) {
    LoadPlan::Lift lift(plan, piece);
    if (could_be_better(lift.ranking(), piece.node, Flaws(lift.ranking(), piece.node)))
      flawed.emplace_back(lift.here(), piece);
  }
  std::ranges::stable_sort(flawed, [](const auto& a, const auto& b) { return b.first.beats(a.first); });
  pieces.clear();
  for (auto& [rank, piece] : flawed) pieces.push_back(std::move(piece));
}

}  // namespace

void repair_rules(LoadPlan& plan) {
  for (const auto& [key, entry] : plan.cluster().deployments()) {
    const Rules& rules = entry.record.spec.rules;
    const bool alone = entry.pods.size() < 2 && rules.anti_affinity_group.empty() && rules.spreads.empty();
    if (alone || entry.record.rollout == Rollout::Updating || entry.record.rollout == Rollout::Reverting) continue;
    Repairer repairer(plan);
    for (bool moved = true; moved;) {
      std::vector<LoadPlan::Piece> pieces = plan.pieces_of(entry);
      sort_worst_first(plan, pieces);
      // A move changes who is worst off, so the order holds only for pods that were as badly off as the first to move.
      moved = false;
      std::optional<Rank> level;
      for (const LoadPlan::Piece& piece : pieces) {
        const Rank here = LoadPlan::Lift(plan, piece).here();
        if (level && here.first_difference(*level) <= 6 && here.beats(*level)) continue;
        if (!repairer.mend(piece)) continue;
        moved = true;
        if (!level) level = here;
      }
    }
  }
}

}  // namespace berth
