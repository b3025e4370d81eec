#include "control/reconcile/restarts.h"

namespace berth {

void ask_to_restart(Cluster& cluster, const Pod& pod, const std::string& why) {
  if (pod.extras->is_about_to_restart()) return;
  cluster.edit(pod, [](Pod& asked) {
    asked.extras.edit([](PodExtras& extras) { ++extras.restarts_asked; });
    asked.restarting = true;
  });
  cluster.note(EventType::PodRestarting, pod, fmt::format("restarting on {}: {}", pod.node, why));
}

void restart_stale_pods(ReconcilePass& pass) {
  const auto roster = pass.short_roster();
  std::vector<const Pod*> stale;
  for (const auto* pods : {&roster->unsteady_holders, &roster->incoming}) {
    std::ranges::copy_if(*pods, std::back_inserter(stale), [](const Pod* pod) {
      return pod->wants_restart && pod->active() && !pod->extras->is_about_to_restart();
    });
  }
  if (stale.empty()) return;
  pass.watches_health = true;
  // A pending replica does not count, or one that fits nowhere would leave the others stale for ever.
  auto down = std::ranges::count_if(roster->unsteady_holders, [](const Pod* pod) {
    return pod->active() && (!pod->healthy() || pod->extras->is_about_to_restart());
  });
  for (const Pod* pod : stale) {
    const bool serves = pod->healthy() && pod->replaces == 0;
    if (serves && down >= std::max(1, pass.spec().update.max_unavailable)) {
      if (pass.status.waits_for.empty())
        pass.status.waits_for =
            fmt::format("{} has a changed file, and is restarted once the other pods are healthy", pod->name());
      continue;
    }
    ask_to_restart(pass.cluster, *pod, "one of its files has changed");
    down += serves ? 1 : 0;
  }
}

}  // namespace berth
