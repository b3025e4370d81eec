#include "control/reconcile/clean_up.h"

#include <map>
#include <ranges>
#include <set>

namespace berth {
namespace {

constexpr std::size_t kFinishedPodsKept = 20;
constexpr Duration kFinishedPodsKeptFor = 1h;

/// Whether the pod would be taken back if its dead node returned now.
bool may_return(const ReconcilePass& pass, const ShortRoster& roster, const Pod& lost) {
  if (!pass.deployment().wants_pods() || pass.cluster.node(lost.node).record.status != NodeStatus::Dead) return false;
  const Pod* holder = roster.unsteady_holder(lost.replica);
  return pass.spec().kind == Kind::System || pass.entry.backlog.has_replica(lost.replica) ||
         (holder != nullptr && holder->pending());
}

void erase_finished_pods(ReconcilePass& pass) {
  Cluster& cluster = pass.cluster;
  const Deployment& deployment = pass.deployment();
  const auto shared_roster = pass.short_roster();
  const ShortRoster& roster = *shared_roster;
  std::size_t kept = 0;
  for (const Pod* pod : roster.finished | std::views::reverse) {
    if (pod->lost && may_return(pass, roster, *pod)) continue;
    const bool listed_while_stopped = pod->state == PodState::Stopped && deployment.stopped && !deployment.removed;
    if (listed_while_stopped) continue;
    // The output of a failed update's pods shows why it failed.
    const bool is_of_interest = pod->state != PodState::Stopped || has_failed_version(deployment, *pod);
    if (deployment.removed || !is_of_interest || ++kept > kFinishedPodsKept ||
        pass.reached(pod->since + kFinishedPodsKeptFor)) {
      cluster.erase(*pod);
    } else if (pod->lost) {
      cluster.edit(*pod, [](Pod& replaced) { replaced.lost = false; });
    }
  }
}

void erase_unused_versions(const ReconcilePass& pass) {
  const Deployment& deployment = pass.deployment();
  if (deployment.templates.size() == 1) return;
  std::set<int> needed(deployment.completed.begin(), deployment.completed.end());
  needed.insert(deployment.version);
  for (const auto& [version, author] : deployment.authors) needed.insert(version);
  if (needed.size() == deployment.templates.size()) return;
  for (const auto& [version, count] : pass.entry.steady.by_version) needed.insert(version);
  for (const auto& [version, count] : pass.entry.backlog.by_version) needed.insert(version);
  for (const PodId id : pass.entry.unsteady) needed.insert(pass.cluster.pod(id).version);
  if (needed.size() == deployment.templates.size()) return;
  pass.cluster.edit(deployment, [&](Deployment& record) {
    std::erase_if(record.templates, [&](const auto& entry) { return !needed.contains(entry.first); });
  });
}

}  // namespace

void clean_up(ReconcilePass& pass) {
  erase_finished_pods(pass);
  erase_unused_versions(pass);
}

}  // namespace berth
