#include "control/rebalance/rebalance.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "control/rebalance/repair.h"
#include "control/requests/node_requests.h"
#include "model/text.h"

namespace berth {
namespace {

/// Nodes closer than this are even enough.
constexpr double kWidestGap = 0.10;
/// Each round only improves on the last, so this is a guard and not a target.
constexpr int kMostRounds = 16;

using Piece = LoadPlan::Piece;

/// The allowed node that would be emptiest with the piece, and emptier than its source is now by more than `gap`.
std::optional<NodeId> lighter_node(LoadPlan& plan, const Piece& piece, double gap) {
  const double source = plan.utilisation(piece.node);
  if (plan.utilisation_with(piece.node, piece.weight, -1) >= source - kSlack) return std::nullopt;
  std::optional<LoadPlan::Lift> lift;
  std::optional<NodeId> best;
  double lowest = source - kSlack;
  int as_good = 0;
  for (const auto& [load, node] : plan.by_load()) {
    if (load >= lowest || source - load <= gap + kSlack) break;
    const double after = plan.utilisation_with(node, piece.weight, 1);
    // A fleet may have thousands of idle nodes, and looking at them all for each move would gain next to nothing.
    if (best && ++as_good > 64) break;
    if (after >= lowest) continue;
    if (!lift) lift.emplace(plan, piece);
    if (!lift->rank_if_allowed(node)) continue;
    best = node;
    lowest = after;
  }
  return best;
}

/// Moves the first of the pieces that has somewhere lighter to go.
bool move_one(LoadPlan& plan, const std::vector<Piece>& pieces, double gap, const std::string& why) {
  for (const Piece& piece : pieces) {
    if (const auto node = lighter_node(plan, piece, gap)) {
      plan.move(piece, *node, why);
      return true;
    }
  }
  return false;
}

/// Takes the smallest pod that is enough, else the largest, until the node is down to `goal`.
void relieve(LoadPlan& plan, NodeId node, double goal, std::string_view goal_name) {
  const std::string why = fmt::format("{} is at {}, above {} of {}", plan.cluster().node(node).name(),
                                      percent(plan.utilisation(node)), goal_name, percent(goal));
  while (plan.utilisation(node) > goal + kSlack) {
    std::vector<Piece> pieces = plan.pieces_on(node);
    std::ranges::stable_sort(pieces, {}, [&](const Piece& piece) {
      const double after = plan.utilisation_with(node, piece.weight, -1);
      return after <= goal + kSlack ? std::pair(0, -after) : std::pair(1, after);
    });
    if (!move_one(plan, pieces, 0, why)) return;
  }
}

std::vector<NodeId> fullest_first(const LoadPlan& plan) {
  std::vector<NodeId> nodes;
  for (const auto& [load, node] : plan.by_load() | std::views::reverse) nodes.push_back(node);
  return nodes;
}

void relieve_overloaded(LoadPlan& plan) {
  const double threshold = plan.cluster().config().scheduling.rebalance_threshold;
  for (const NodeId node : fullest_first(plan)) {
    if (plan.utilisation(node) <= threshold + kSlack || plan.by_load().begin()->first >= threshold) return;
    relieve(plan, node, threshold, "the threshold");
  }
}

void even_load(LoadPlan& plan) {
  std::set<NodeId> settled;
  while (true) {
    const auto loads = plan.by_load() | std::views::reverse;
    const auto fullest =
        std::ranges::find_if(loads, [&](const auto& entry) { return !settled.contains(entry.second); });
    if (fullest == loads.end()) return;
    const double load = fullest->first;
    const NodeId node = fullest->second;
    const double lowest = plan.by_load().begin()->first;
    if (load - lowest <= kWidestGap + kSlack) return;
    const double aim = std::min(plan.mean_utilisation(), (load + lowest) / 2);
    std::vector<Piece> pieces = plan.pieces_on(node);
    std::ranges::stable_sort(
        pieces, {}, [&](const Piece& piece) { return std::abs(plan.utilisation_with(node, piece.weight, -1) - aim); });
    const std::string why = fmt::format("{} is at {} and the emptiest node at {}", plan.cluster().node(node).name(),
                                        percent(load), percent(lowest));
    if (!move_one(plan, pieces, kWidestGap, why)) settled.insert(node);
  }
}

bool empty_node(LoadPlan& plan, NodeId source) {
  std::vector<Piece> pieces = plan.pieces_on(source);
  if (std::ssize(pieces) != plan.tenants(source)) return false;
  std::ranges::stable_sort(pieces, {},
                           [&](const Piece& piece) { return plan.utilisation_with(source, piece.weight, -1); });
  for (const Piece& piece : pieces) {
    std::optional<Rank> best;
    {
      LoadPlan::Lift lift(plan, piece);
      for (const auto& [load, node] : plan.by_load()) {
        if (plan.tenants(node) == 0 || (best && !lift.ranking().rank(node).beats(*best))) continue;
        if (const auto rank = lift.rank_if_allowed(node)) best = rank;
      }
    }
    if (!best) return false;
    plan.move(piece, best->merit.node, plan.cluster().node(source).name() + " can be emptied");
  }
  return true;
}

void empty_nodes(LoadPlan& plan) {
  const std::vector<NodeId> nodes = fullest_first(plan);
  for (const NodeId node : nodes | std::views::reverse) {
    if (plan.tenants(node) == 0) continue;
    const LoadPlan::Mark before = plan.mark();
    if (!empty_node(plan, node)) plan.undo(before);
  }
}

/// One kind of move can open the way for another, so they go round until none is left.
void plan_moves(LoadPlan& plan, bool thorough) {
  const bool packs = plan.cluster().config().scheduling.strategy.packs();
  for (int round = 0; round < kMostRounds; ++round) {
    const std::size_t before = plan.steps();
    repair_rules(plan);
    if (!packs) relieve_overloaded(plan);
    if (thorough) (packs ? empty_nodes : even_load)(plan);
    if (plan.steps() == before) return;
  }
}

std::vector<PlannedMove> announce(LoadPlan& plan) {
  std::vector<PlannedMove> moves = plan.moves();
  for (const PlannedMove& move : moves) {
    plan.cluster().note(EventType::Rebalance, move.from,
                        fmt::format("{} is to move to {}: {}", move.pod, move.to, move.reason));
  }
  return moves;
}

}  // namespace

void rebalance_by_timer(Cluster& cluster) {
  std::optional<std::uint64_t>& balanced_at = cluster.agenda().balanced_at;
  if (!cluster.changed() && balanced_at == cluster.header().revision) return;
  int pods = 0;
  for (const NodeEntry* node : cluster.nodes()) pods += cluster.occupancy(*node).pods;
  if (pods < cluster.config().scheduling.min_instances_for_rebalance) return;
  LoadPlan plan(cluster, true);
  plan_moves(plan, false);
  announce(plan);
  if (!cluster.changed() && !plan.time_matters()) balanced_at = cluster.header().revision;
}

Result<Rebalancing> rebalance(Cluster& cluster, const std::string& source) {
  if (cluster.single())
    return fail(ErrorCode::Conflict, "the server is in single mode, so there is nothing to rebalance");
  const auto from = source.empty() ? nullptr : require_node(cluster, source);
  if (!from) return propagate(from);
  if (*from != nullptr && !cluster.fleet().open().has((*from)->id)) {
    return fail(ErrorCode::Conflict, "{0} is not an open, ready worker; `berth node drain {0}` moves its pods", source);
  }

  LoadPlan plan(cluster, false);
  Rebalancing result;
  for (const NodeEntry* node : cluster.nodes()) {
    if (cluster.fleet().open().has(node->id)) result.loads.push_back({node->name(), plan.utilisation(node->id), 0});
  }
  const SchedulingConfig& config = cluster.config().scheduling;
  const double goal = *from != nullptr ? plan.mean_utilisation() : config.rebalance_threshold;
  if (*from != nullptr) {
    relieve(plan, (*from)->id, goal, "the mean");
  } else {
    plan_moves(plan, true);
  }
  for (Rebalancing::Load& load : result.loads) {
    const NodeId node = cluster.node(load.node).id;
    load.after = plan.utilisation(node);
    const bool aimed_at = *from != nullptr ? node == (*from)->id : !config.strategy.packs();
    if (!aimed_at || load.after <= goal + kSlack) continue;
    const auto pieces = plan.pieces_on(node);
    result.notes.push_back(fmt::format(
        "{} stays at {}, above {}: {}", load.node, percent(load.after), percent(goal),
        pieces.empty()
            ? "it has no pod that rebalancing may move"
            : fmt::format(
                  "moving {} or any other pod there would break a rule, rank worse or load another node as much",
                  pieces.front().pod->name())));
  }
  result.moves = announce(plan);
  return result;
}

}  // namespace berth
