#include "control/requests/rebalance_request.h"

#include "control/rebalance/rebalance.h"
#include "control/requests/lookup.h"
#include "model/text.h"

namespace berth {

Result<Rebalancing> rebalance(Cluster& cluster, const std::string& source) {
  if (!cluster.mode().moves_pods())
    return fail(ErrorCode::Conflict, "the server is in single mode, so there is nothing to rebalance");
  const auto from = source.empty() ? nullptr : require_node(cluster, source);
  if (!from) return propagate(from);
  if (*from != nullptr && !cluster.fleet().open().has((*from)->id)) {
    return fail(ErrorCode::Conflict, "{0} is not an open, ready worker; `berth node drain {0}` moves its pods", source);
  }

  RebalancePlan plan(cluster, RebalanceTrigger::Request);
  Rebalancing result;
  for (const NodeEntry* node : cluster.nodes()) {
    if (cluster.fleet().open().has(node->id))
      result.loads.push_back({node->name(), plan.load().utilisation(node->id), 0});
  }
  const SchedulingConfig& config = cluster.config().scheduling;
  const double goal = *from != nullptr ? plan.load().mean_utilisation() : config.rebalance_threshold;
  if (*from != nullptr) {
    relieve(plan, (*from)->id, goal, "the mean");
  } else {
    plan_moves(plan);
  }
  for (Rebalancing::Load& load : result.loads) {
    const NodeId node = cluster.node(load.node).id;
    load.after = plan.load().utilisation(node);
    const bool aimed_at = *from != nullptr ? node == (*from)->id : !config.strategy.packs();
    if (!aimed_at || load.after <= goal + kRoundingError) continue;
    const auto pods = plan.movable_on(node);
    result.notes.push_back(fmt::format(
        "{} stays at {}, above {}: {}", load.node, percent(load.after), percent(goal),
        pods.empty()
            ? "it has no pod that rebalancing may move"
            : fmt::format(
                  "moving {} or any other pod there would break a rule, rank worse or load another node as much",
                  pods.front().pod->name())));
  }
  result.moves = plan.announce();
  return result;
}

}  // namespace berth
