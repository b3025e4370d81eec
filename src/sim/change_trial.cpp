#include "sim/change_trial.h"

#include "control/reconcile/pending_reasons.h"
#include "control/reconcile/roster.h"
#include "control/requests/summary.h"

namespace berth {
namespace {

struct Whereabouts {
  PodId pod = 0;
  /// Empty while it is pending.
  std::string node;
};
using Layout = std::map<std::pair<std::string, int>, Whereabouts>;

Layout layout_of(const Cluster& cluster) {
  Layout layout;
  for (const auto& [key, entry] : cluster.deployments()) {
    for (const Pod* pod : Roster(cluster, entry).holders)
      layout[{key, pod->replica}] = {pod->id, pod->pending() ? "" : pod->node};
  }
  return layout;
}

/// The timer's moves would be taken for the change's.
Action rebalancing_off(Duration at) {
  return {.at = at, .verb = Verb::Set, .settings = {{"scheduling.rebalance_interval_seconds", "0"}}};
}

ReplicaFate fate_of(const Whereabouts& before, const Whereabouts& after, bool was_evicted) {
  if (was_evicted) return ReplicaFate::Evicted;
  if (after.node.empty()) return after.pod == 0 ? ReplicaFate::Stopped : ReplicaFate::Pending;
  if (before.node.empty()) return ReplicaFate::Placed;
  return before.node == after.node ? ReplicaFate::Replaced : ReplicaFate::Moved;
}

std::vector<ChangeTrial::Waiting> waiting_in(Cluster& cluster) {
  std::vector<ChangeTrial::Waiting> waiting;
  for (const auto& [key, entry] : cluster.deployments()) {
    const Progress progress = progress_of(cluster, entry);
    std::string reason = entry.status.blocked.empty() ? entry.status.waits_for : entry.status.blocked;
    if (progress.unplaced > 0 && progress.first_pending != nullptr)
      reason = PendingReasons(cluster, entry).of(*progress.first_pending).message;
    if (!reason.empty()) waiting.push_back({key, progress.unplaced, std::move(reason)});
  }
  return waiting;
}

}  // namespace

Result<ChangeTrial> try_change(const Scenario& scenario, const std::vector<Spec>& specs,
                               const QuestionOptions& options) {
  options.on_progress("Trying the change", -1);
  const auto simulation = played_to_the_question(scenario, options);
  Layout before = layout_of(simulation->final_cluster());
  const std::size_t first_event = simulation->events().size();
  simulation->perform(rebalancing_off({}));
  simulation->perform({.verb = Verb::Deploy, .specs = specs});
  if (const Remark& last = simulation->remarks().back(); last.type == "refused") return invalid("{}", last.message);
  run_until_still(*simulation);

  std::set<PodId> evicted;
  for (const Event& event : std::span(simulation->events()).subspan(first_event)) {
    if (event.type == EventType::PodPreempted) evicted.insert(pod_id_in(event.pod).value_or(0));
  }
  Layout after = layout_of(simulation->final_cluster());
  for (const auto& [replica, place] : before) after.try_emplace(replica);
  ChangeTrial trial{.waiting = waiting_in(simulation->final_cluster()),
                    .end = simulation->world().now().time_since_epoch()};
  for (const auto& [replica, now] : after) {
    const Whereabouts& then = before[replica];
    if (then.node == now.node && (then.pod == now.pod || (now.node.empty() && then.pod != 0))) continue;
    trial.replicas.push_back(
        {replica.first, replica.second, fate_of(then, now, evicted.contains(then.pod)), then.node, now.node});
  }
  return trial;
}

Scenario with_change(Scenario scenario, const std::vector<Spec>& specs, Duration end) {
  const Duration at = time_of_question(scenario);
  std::erase_if(scenario.actions, [&](const Action& action) { return action.at > at; });
  scenario.actions.push_back(rebalancing_off(at));
  scenario.actions.push_back({.at = at, .verb = Verb::Deploy, .specs = specs});
  scenario.until = end;
  return scenario;
}

}  // namespace berth
