#include "faults/dry_runs.h"

#include "control/reconcile/roster.h"
#include "control/requests/dry_run.h"
#include "control/settle.h"
#include "faults/invariants.h"
#include "model/text.h"

namespace berth::test {
namespace {

std::vector<std::string> lines_of(std::span<const Event> events) {
  std::vector<std::string> lines;
  for (const Event& event : events)
    lines.push_back(fmt::format("{} {} {}", name_of(event.type), event.pod, event.message));
  return lines;
}

}  // namespace

Prediction::Prediction(Simulation& simulation, const Action& action) {
  Cluster& cluster = *simulation.cluster();
  settle(cluster);
  const bool had_changes = cluster.changed();

  const std::size_t uncommitted = cluster.notifications().events.size();
  {
    const DryRun dry_run(cluster);
    std::ignore = simulation.request(action, plan_);
    settle(cluster);
    events_ = lines_of(dry_run.events());
  }
  settle(cluster);
  require(cluster.notifications().events.size() == uncommitted && cluster.changed() == had_changes,
          "dry run: it left changes behind");
  if (!had_changes) check_memory(cluster, simulation.stored());
  events_before_ = simulation.events().size() + uncommitted;
}

void Prediction::check_against_real(Simulation& simulation) const {
  const auto real = lines_of(std::span(simulation.events()).subspan(events_before_));
  require(real == events_, "dry run: it said [{}], and the request did [{}]", join(events_, "; "), join(real, "; "));

  const Cluster& cluster = *simulation.cluster();
  for (const PlannedMove& move : plan_) {
    const Pod& pod = cluster.pod(*pod_id_in(move.pod));
    const bool stopped_for_good = !pod.active() && move.to.empty() && pod.home.empty();
    require(move.stopped == stopped_for_good, "dry run: {} is {}, and the plan says: {}", move.pod, name_of(pod.state),
            move.reason);
    if (move.to.empty() || !pod.active()) continue;
    if (pod.replaced_by != 0) {
      require(cluster.pod(pod.replaced_by).node == move.to, "dry run: {} does not go to {}", move.pod, move.to);
    } else {
      require(cluster.node(pod.node).record.status == NodeStatus::Ready, "dry run: {} cannot leave a silent node",
              move.pod);
    }
  }
}

}  // namespace berth::test
