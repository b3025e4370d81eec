#include "control/reconcile/scale_down.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "control/reconcile/placement_view.h"
#include "control/reconcile/pod_steps.h"
#include "placement/leaving.h"

namespace berth {
namespace {

/// Stops up to `count` of the pods, those whose nodes rank worst first, and lowers `count` by as many.
void stop_worst_placed(ReconcilePass& pass, const std::vector<const Pod*>& pods, std::size_t& count) {
  if (count == 0 || pods.empty()) return;
  std::vector<const Pod*> leaving = pods;
  if (count < pods.size()) {
    std::vector<Tenant> tenants;
    tenants.reserve(pods.size());
    for (const Pod* pod : pods)
      tenants.push_back(
          {pass.cluster.node(pod->node).id, pod->replica, &pass.cluster.template_of(*pod), pod->extras->gpus});
    PlacementView view(pass.cluster, pass.entry, PlacementView::HoldersOnly{});
    leaving.clear();
    for (const std::size_t index : choose_leavers(view.ranking(), tenants, count)) leaving.push_back(pods[index]);
  }
  for (const Pod* pod : leaving) stop_replica(pass.cluster, *pod, "scaled down");
  count -= leaving.size();
}

}  // namespace

void scale_down(ReconcilePass& pass, const Roster& roster, std::size_t count) {
  const bool highest_first = pass.spec().pod.binds() || !pass.cluster.mode().ranks_nodes();
  std::vector<const Pod*> idle;
  std::vector<const Pod*> unhealthy;
  std::vector<const Pod*> healthy;
  for (const Pod* pod : roster.holders | std::views::reverse) {
    // Were a success forgotten, scaling up would run its replica again.
    if (pod->state == PodState::Succeeded && pass.spec().kind == Kind::Batch) continue;
    (pass.spec().pod.binds() || !pod->active() ? idle : pod->healthy() ? healthy : unhealthy).push_back(pod);
  }
  if (!pass.spec().pod.binds()) std::ranges::stable_partition(idle, &Pod::pending);
  if (highest_first) {
    idle.insert(idle.end(), unhealthy.begin(), unhealthy.end());
    idle.insert(idle.end(), healthy.begin(), healthy.end());
  }
  for (std::size_t i = 0; i < idle.size() && count > 0; ++i, --count)
    stop_replica(pass.cluster, *idle[i], "scaled down");
  stop_worst_placed(pass, unhealthy, count);
  stop_worst_placed(pass, healthy, count);
}

}  // namespace berth
