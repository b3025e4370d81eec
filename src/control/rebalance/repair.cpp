#include "control/rebalance/repair.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <tuple>

#include "control/rebalance/move_trial.h"

namespace berth {
namespace {

/// The ways in which a node goes against the deployment's soft rules, counted without the pod that is being considered.
struct Flaws {
  int group_pods;
  int zero_shares;
  Exact spread_score;
  bool shares_node;

  Flaws(const Ranking& ranking, NodeId node)
      : group_pods(ranking.presence(node).group),
        zero_shares(ranking.rank(node).zero_shares),
        spread_score(ranking.spread_score(node)),
        shares_node(ranking.prefers_distinct_nodes() && ranking.presence(node).staying > 0) {}

  /// The reason to give for moving to the other node, or null where that is no better.
  [[nodiscard]] const char* mended_by(const Flaws& other) const {
    if (other.group_pods < group_pods) return "it shares its node with more of its anti-affinity group than it need";
    if (other.zero_shares < zero_shares || other.spread_score > spread_score) return "its spread is uneven";
    return shares_node && !other.shares_node ? "it shares its node with another replica" : nullptr;
  }
};

/// A quick test that saves scanning the fleet for a pod that is already well placed.
bool could_be_better(const Ranking& ranking, NodeId node, const Flaws& flaws) {
  if (flaws.group_pods > 0 || flaws.shares_node) return true;
  return std::ranges::any_of(ranking.spreads(), [&](const SpreadTally& spread) {
    const ValueId own = spread.column().of(node);
    return spread.denominator() != 0 && (!spread.has_share(own) || spread.best_term() > spread.term(own));
  });
}

class Repairer {
 public:
  explicit Repairer(RebalancePlan& plan) : plan_(plan) {}

  /// Returns whether it moved the pod.
  bool mend(const MovablePod& movable) {
    std::optional<Rank> best;
    const char* why = nullptr;
    {
      MoveTrial trial(plan_, movable);
      const Ranking& ranking = trial.ranking();
      const Flaws flaws(ranking, movable.node);
      if (!could_be_better(ranking, movable.node, flaws)) return false;
      Situation situation{
          {}, trial.here().merit.lead, trial.here().merit.affinity, trial.here().merit.marks, flaws.shares_node};
      for (const SpreadTally& spread : ranking.spreads())
        std::get<0>(situation).push_back(spread.column().of(movable.node));
      for (const Ranking::Cap& cap : ranking.caps()) std::get<0>(situation).push_back(cap.column->of(movable.node));
      const bool typical = movable.pod->left.empty() && movable.pod->replaced_by == 0;
      if (typical && searched_in_vain_.contains(situation)) return false;

      ranking.filter().eligible().for_each([&](NodeId node) {
        const Rank rank = ranking.rank(node);
        if (!rank.beats_on_rules(trial.here()) || (best && !rank.beats(*best))) return;
        const char* mended = flaws.mended_by(Flaws(ranking, node));
        if (mended == nullptr || !trial.rank_if_allowed(node)) return;
        best = rank;
        why = mended;
      });
      if (!best && typical) searched_in_vain_.insert(situation);
    }
    if (!best) return false;
    plan_.move(movable, best->merit.node, why);
    searched_in_vain_.clear();
    return true;
  }

 private:
  /// Pods of one deployment that agree in all of this have the same places open to them.
  using Situation = std::tuple<std::vector<ValueId>, int, int, int, bool>;

  RebalancePlan& plan_;
  std::set<Situation> searched_in_vain_;
};

/// Whether none of the deployment's pods `could_be_better`, where that is quick to tell. Of the nodes that hold one
/// pod, those with the same values in every spread are tested once.
bool is_well_placed(RebalancePlan& plan, const std::string& key, const DeploymentEntry& entry) {
  if (!entry.unsteady.empty() || entry.steady.by_version.size() != 1 ||
      !entry.steady.by_version.contains(entry.record.version_to_run()))
    return false;
  plan.cluster().count_steps(entry.pods.size());
  Ranking& ranking = plan.view_of(key).ranking();
  boost::unordered_flat_set<std::vector<ValueId>> tested;
  std::vector<ValueId> values;
  bool is_flawed = false;
  ranking.counted_nodes().for_each([&](NodeId node) {
    const Presence pods = ranking.presence(node);
    if (is_flawed || pods.staying == 0) return;
    values.clear();
    for (const SpreadTally& spread : ranking.spreads()) values.push_back(spread.column().of(node));
    if (pods.staying == 1 && pods.group <= 1 && !tested.insert(values).second) return;
    ranking.count(node, -1);
    is_flawed = could_be_better(ranking, node, Flaws(ranking, node));
    ranking.count(node, 1);
  });
  return !is_flawed;
}

/// Drops the pods that are well placed. The worst placed come first, since moving those takes the fewest moves.
void sort_worst_first(RebalancePlan& plan, std::vector<MovablePod>& pods) {
  std::vector<std::pair<Rank, MovablePod>> flawed;
  for (MovablePod& movable : pods) {
    MoveTrial trial(plan, movable);
    if (could_be_better(trial.ranking(), movable.node, Flaws(trial.ranking(), movable.node)))
      flawed.emplace_back(trial.here(), movable);
  }
  std::ranges::stable_sort(flawed, [](const auto& a, const auto& b) { return b.first.beats(a.first); });
  pods.clear();
  for (auto& [rank, movable] : flawed) pods.push_back(std::move(movable));
}

}  // namespace

void repair_rules(RebalancePlan& plan) {
  for (const auto& [key, entry] : plan.cluster().deployments()) {
    const Rules& rules = entry.record.spec.rules;
    const bool alone = entry.pods.size() < 2 && rules.anti_affinity_group.empty() && rules.spreads.empty();
    if (alone || entry.record.rollout == Rollout::Updating || entry.record.rollout == Rollout::Reverting) continue;
    if (is_well_placed(plan, key, entry)) continue;
    Repairer repairer(plan);
    for (bool moved = true; moved;) {
      std::vector<MovablePod> pods = plan.movable_of(entry);
      sort_worst_first(plan, pods);
      // A move changes the ranks, so this round moves only pods that rank as badly as the first one that it moved.
      moved = false;
      std::optional<Rank> level;
      for (const MovablePod& movable : pods) {
        const Rank here = MoveTrial(plan, movable).here();
        if (level && here.beats_on_rules(*level)) continue;
        if (!repairer.mend(movable)) continue;
        moved = true;
        if (!level) level = here;
      }
    }
  }
}

}  // namespace berth
