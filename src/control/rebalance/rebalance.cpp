#include "control/rebalance/rebalance.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "control/rebalance/move_trial.h"
#include "control/rebalance/repair.h"
#include "model/text.h"

namespace berth {
namespace {

/// Nodes closer than this are even enough.
constexpr double kWidestGap = 0.10;
/// Each round improves on the last, so planning ends by itself. This only bounds the time that it can take.
constexpr int kMostRounds = 16;

/// The allowed node that would be emptiest after taking the pod. It must be emptier than the pod's node by more than
/// `gap`.
std::optional<NodeId> emptier_node(RebalancePlan& plan, const MovablePod& movable, double gap) {
  const double source = plan.load().utilisation(movable.node);
  if (plan.load().utilisation_without(movable.node, movable.load) >= source - kRoundingError) return std::nullopt;
  std::optional<MoveTrial> trial;
  std::optional<NodeId> best;
  double lowest = source - kRoundingError;
  int tried_since_best = 0;
  const double least_rise = plan.load().least_rise(movable.load);
  for (const auto& [load, node] : plan.load().by_utilisation()) {
    if (load + least_rise >= lowest || load + least_rise > plan.highest_utilisation() ||
        source - load <= gap + kRoundingError)
      break;
    const double after = plan.load().utilisation_with(node, movable.load);
    // A fleet may have thousands of idle nodes, and looking at them all for each move would gain next to nothing.
    if (best && ++tried_since_best > 64) break;
    if (after >= lowest || after > plan.highest_utilisation()) continue;
    if (!trial) trial.emplace(plan, movable);
    if (!trial->rank_if_allowed(node)) continue;
    best = node;
    lowest = after;
  }
  return best;
}

/// Moves the first of the pods for which there is an emptier node.
bool move_one(RebalancePlan& plan, const std::vector<MovablePod>& pods, double gap, const std::string& why) {
  for (const MovablePod& movable : pods) {
    if (const auto node = emptier_node(plan, movable, gap)) {
      plan.move(movable, *node, why);
      return true;
    }
  }
  return false;
}

std::vector<NodeId> fullest_first(const RebalancePlan& plan) {
  std::vector<NodeId> nodes;
  for (const auto& [load, node] : plan.load().by_utilisation() | std::views::reverse) nodes.push_back(node);
  return nodes;
}

void relieve_overloaded(RebalancePlan& plan) {
  const double threshold = plan.cluster().config().scheduling.rebalance_threshold;
  for (const NodeId node : fullest_first(plan)) {
    if (plan.load().utilisation(node) <= threshold + kRoundingError ||
        plan.load().by_utilisation().begin()->first >= threshold)
      return;
    relieve(plan, node, threshold, "the threshold");
  }
}

void even_load(RebalancePlan& plan) {
  std::set<NodeId> exhausted;
  while (true) {
    const auto loads = plan.load().by_utilisation() | std::views::reverse;
    const auto fullest =
        std::ranges::find_if(loads, [&](const auto& entry) { return !exhausted.contains(entry.second); });
    if (fullest == loads.end()) return;
    const double load = fullest->first;
    const NodeId node = fullest->second;
    const double lowest = plan.load().by_utilisation().begin()->first;
    if (load - lowest <= kWidestGap + kRoundingError) return;
    const double aim = std::min(plan.load().mean_utilisation(), (load + lowest) / 2);
    std::vector<MovablePod> pods = plan.movable_on(node);
    std::ranges::stable_sort(pods, {}, [&](const MovablePod& movable) {
      return std::abs(plan.load().utilisation_without(node, movable.load) - aim);
    });
    const std::string why = fmt::format("{} is at {} and the emptiest node at {}", plan.cluster().node(node).name(),
                                        percent(load), percent(lowest));
    if (!move_one(plan, pods, kWidestGap, why)) exhausted.insert(node);
  }
}

bool empty_node(RebalancePlan& plan, NodeId source) {
  std::vector<MovablePod> pods = plan.movable_on(source);
  if (std::ssize(pods) != plan.load().pods(source)) return false;
  std::ranges::stable_sort(
      pods, {}, [&](const MovablePod& movable) { return plan.load().utilisation_without(source, movable.load); });
  for (const MovablePod& movable : pods) {
    std::optional<Rank> best;
    {
      MoveTrial trial(plan, movable);
      for (const auto& [load, node] : plan.load().by_utilisation()) {
        if (plan.load().pods(node) == 0 || (best && !trial.ranking().rank(node).beats(*best))) continue;
        if (const auto rank = trial.rank_if_allowed(node)) best = rank;
      }
    }
    if (!best) return false;
    plan.move(movable, best->merit.node, plan.cluster().node(source).name() + " can be emptied");
  }
  return true;
}

void empty_nodes(RebalancePlan& plan) {
  const std::vector<NodeId> nodes = fullest_first(plan);
  for (const NodeId node : nodes | std::views::reverse) {
    if (plan.load().pods(node) == 0) continue;
    const RebalancePlan::Savepoint before = plan.savepoint();
    if (!empty_node(plan, node)) plan.roll_back(before);
  }
}

/// Whether the timer may move pods for load. With few pods, uneven load is to be expected.
bool has_enough_pods(Cluster& cluster) {
  int pods = 0;
  for (const NodeEntry* node : cluster.nodes()) pods += cluster.occupancy(*node).pods;
  return pods >= cluster.config().scheduling.min_instances_for_rebalance;
}

}  // namespace

void relieve(RebalancePlan& plan, NodeId node, double goal, std::string_view goal_name) {
  const std::string why = fmt::format("{} is at {}, above {} of {}", plan.cluster().node(node).name(),
                                      percent(plan.load().utilisation(node)), goal_name, percent(goal));
  while (plan.load().utilisation(node) > goal + kRoundingError) {
    std::vector<MovablePod> pods = plan.movable_on(node);
    std::ranges::stable_sort(pods, {}, [&](const MovablePod& movable) {
      const double after = plan.load().utilisation_without(node, movable.load);
      return after <= goal + kRoundingError ? std::pair(0, -after) : std::pair(1, after);
    });
    if (!move_one(plan, pods, 0, why)) return;
  }
}

void plan_moves(RebalancePlan& plan) {
  const bool by_request = plan.limits().trigger() == RebalanceTrigger::Request;
  const bool relieves = by_request || has_enough_pods(plan.cluster());
  const bool packs = plan.cluster().config().scheduling.strategy.packs();
  // One kind of move can make another possible, so they are tried in turn until a round finds none.
  for (int round = 0; round < kMostRounds; ++round) {
    const std::size_t before = plan.steps();
    repair_rules(plan);
    if (!packs && relieves) relieve_overloaded(plan);
    if (by_request) (packs ? empty_nodes : even_load)(plan);
    if (plan.steps() == before) return;
  }
}

void rebalance_by_timer(Cluster& cluster) {
  std::optional<std::uint64_t>& balanced_at = cluster.checks().balanced_at;
  if (!cluster.changed() && balanced_at == cluster.header().revision) return;
  RebalancePlan plan(cluster, RebalanceTrigger::Timer);
  plan_moves(plan);
  plan.announce();
  if (!cluster.changed() && !plan.limits().some_will_lapse()) balanced_at = cluster.header().revision;
}

}  // namespace berth
