#include "control/reconcile/waiting_replicas.h"

#include <algorithm>

#include "control/state/borrowed_volumes.h"
#include "placement/filter.h"

namespace berth {
namespace {

/// An upper bound: spreads are not looked at, and nor are the pods that a cap counts already.
std::size_t most_that_could_fit(ReconcilePass& pass) {
  Fleet& fleet = pass.cluster.fleet_for_ranking();
  const Rules& rules = pass.cluster.mode().rules_of(pass.spec());
  const PodTemplate& pod = wanted_template(pass.deployment());
  std::size_t total = 0;
  const Filter filter(fleet, rules, pod, lender_node(pass.cluster, pass.spec(), pod));
  fleet.with_room(pod, filter.eligible()).for_each([&](NodeId node) { total += fleet.room_for_copies(node, pod); });
  for (const auto& [label, most] : rules.max_per) total = std::min(total, fleet.labels().column(label).size() * most);
  return total;
}

/// Replica numbers are given out lowest first, and a replica whose volume exists may fit where lower ones do not.
std::size_t pods_to_reach_every_volume(ReconcilePass& pass) {
  if (!wanted_template(pass.deployment()).binds()) return 0;
  const std::string key = pass.spec().key();
  int highest = -1;
  for (const auto& [id, volume] : pass.cluster.volumes()) {
    if (volume.binds() && volume.deployment == key) highest = std::max(highest, volume.replica);
  }
  return highest + 1 -
         std::ranges::count_if(pass.roster()->holders, [&](const Pod* pod) { return pod->replica <= highest; });
}

}  // namespace

std::size_t pods_to_create(ReconcilePass& pass, std::size_t missing) {
  const std::size_t waiting =
      pass.entry.backlog.size() + std::ranges::count_if(pass.short_roster()->unsteady_holders, &Pod::homeless);
  const bool crowded =
      pass.cluster.tables().pods.by_state()[static_cast<std::size_t>(PodState::Pending)] >= kManyPendingPods;
  const std::size_t spare = crowded ? kFewWaitingPods : kMostWaitingPods;
  if (waiting + missing <= spare) return missing;
  const std::size_t allowed = most_that_could_fit(pass) + spare;
  const std::size_t wanted = std::max(allowed - std::min(allowed, waiting), pods_to_reach_every_volume(pass));
  return std::min(missing, wanted);
}

}  // namespace berth
