#include "control/nodes/statuses.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>

#include "control/reconcile/arrivals.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/rollout.h"
#include "model/restart.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::size_t kLongestReason = 500;
/// More crashes than this in one report add nothing that the failure signal could show.
constexpr int kMostCrashesCounted = 10;

void note_crashes(Cluster& cluster, const Pod& pod, int crashes) {
  cluster.edit(cluster.node(pod.node).record, [&](Node& node) {
    for (int i = 0; i < std::min(crashes, kMostCrashesCounted); ++i) node.failures.add(cluster.now());
  });
  cluster.note(EventType::PodCrashed, pod, fmt::format("{} on {} (crash {})", pod.reason, pod.node, pod.crashes.total));
  fail_update_if_crashing(cluster, pod);
}

/// For a pod that has ended, and that its restart policy does not start again.
void conclude(Cluster& cluster, const Pod& pod, PodState state) {
  const bool batch_is_done = state == PodState::Succeeded && cluster.owner(pod).spec.kind == Kind::Batch;
  const std::string reason = pod.reason;
  if (batch_is_done) {
    if (const Pod* twin = cluster.find_pod(pod.replaces + pod.replaced_by))
      stop_pod(cluster, *twin, "its replica has finished");
  } else if (pod.arriving) {
    give_up_move(cluster, pod, "it ended: " + reason, true);
  }
  const bool conclusive = pod.active() && pod.replaced_by == 0;
  finish_pod(cluster, pod, state, reason);
  cluster.edit(pod, [&](Pod& finished) { finished.conclusive = conclusive; });
  if (state == PodState::Succeeded) {
    cluster.note(EventType::PodSucceeded, pod, "finished on " + pod.node);
  } else {
    cluster.note(EventType::PodFailed, pod, fmt::format("{} on {}, and is not restarted", reason, pod.node));
  }
}

void take_extras(PodExtras& extras, const PodStatus& status, Time now) {
  extras.unpassed_check = printable(status.unpassed_check.substr(0, kLongestReason));
  extras.published_on = status.published_on;
  if (status.failed_checks > extras.failed_checks) extras.check_failed_at = now;
  extras.failed_checks = status.failed_checks;
  extras.memory_kills = status.memory_kills;
  extras.lost_runs = status.lost_runs;
  extras.restarts_taken = status.restarts_taken;
  extras.restarts_asked = std::max(extras.restarts_asked, status.restarts_taken);  // A restore may have lost some.
  extras.tasks = status.tasks;
  for (TaskStatus& task : extras.tasks) task.reason = printable(task.reason.substr(0, kLongestReason));
}

/// Most of a report says that a healthy pod is still healthy, with nothing else to tell of it.
bool is_plainly_unchanged(const Pod& pod, const PodStatus& status) {
  return is_steady(pod) && pod.extras.is_default() && !pod.restarting && pod.reason.empty() &&
         status == PodStatus{.id = pod.id,
                             .state = pod.state,
                             .healthy = true,
                             .restarts = pod.restarts,
                             .crashes = pod.crashes,
                             .ports = pod.ports,
                             .unconfirmed = pod.unconfirmed};
}

void take_status(Cluster& cluster, const Pod& pod, const PodStatus& status) {
  if (is_plainly_unchanged(pod, status)) return;
  const int new_crashes = status.crashes.total - pod.crashes.total;
  const int new_memory_kills = status.memory_kills - pod.extras->memory_kills;
  const bool healthy = status.healthy && status.state == PodState::Running;
  const bool stayed_healthy = healthy && pod.healthy() && status.restarts == pod.restarts && new_crashes <= 0;
  const bool first_healthy = healthy && !pod.healthy() && status.crashes.total == 0;
  const std::string reason = printable(status.reason.substr(0, kLongestReason));
  const bool progressed = status.state == PodState::Creating && !reason.empty() && reason != pod.reason;
  cluster.edit(pod, [&](Pod& record) {
    if (record.healthy_since && !stayed_healthy) {
      record.left = nodes_to_avoid(record, cluster.now());
      if (cluster.now() - *record.healthy_since >= kForgivenAfter) record.inherited.in_a_row = 0;
    }
    if (!stayed_healthy) record.healthy_since = healthy ? std::optional(cluster.now()) : std::nullopt;
    // An agent that is still stopping a pod that was taken back will start it afresh.
    record.state =
        status.state > PodState::Pending && status.state < PodState::Stopping ? status.state : PodState::Creating;
    record.restarts = status.restarts;
    record.crashes = status.crashes;
    record.reason = reason;
    record.ports = status.ports;
    record.unconfirmed = status.unconfirmed;
    record.wants_restart = status.wants_restart;
    record.extras.edit([&](PodExtras& extras) { take_extras(extras, status, cluster.now()); });
    if (!record.extras->is_about_to_restart() && (healthy || new_crashes > 0)) record.restarting = false;
  });
  if (progressed) cluster.note(EventType::PodProgress, pod, reason);
  if (first_healthy) cluster.note(EventType::PodHealthy, pod, "healthy on " + pod.node);
  if (new_memory_kills > 0) {
    cluster.note(EventType::PodOutOfMemory, pod,
                 fmt::format("{} of its processes {} killed on {} for lack of memory", new_memory_kills,
                             new_memory_kills == 1 ? "was" : "were", pod.node));
  }
  if (new_crashes > 0) note_crashes(cluster, pod, new_crashes);
  if (status.state == PodState::Succeeded || status.state == PodState::Failed) conclude(cluster, pod, status.state);
}

/// A pod may be placed for a fixed host port before the server hears that another pod has just drawn that port.
/// The pod that has the port keeps it, and the other is placed again.
void replace_pods_without_their_port(Cluster& cluster, const NodeEntry& node) {
  for (const Pod* waiting : cluster.pods(node.pods)) {
    if (waiting->state != PodState::Creating) continue;
    for (const Port& port : cluster.template_of(*waiting).ports) {
      const auto has_drawn_it = [&](PodId id) {
        const Pod& other = cluster.pod(id);
        return other.active() && other.id != waiting->id &&
               std::ranges::count(drawn_ports(other, cluster.template_of(other)), port.host) > 0;
      };
      if (port.host == 0 || std::ranges::none_of(node.pods, has_drawn_it)) continue;
      if (waiting->replaces == 0) std::ignore = ensure_successor(cluster, *waiting, waiting->cause);
      stop_pod(cluster, *waiting, fmt::format("another pod took host port {} first", port.host));
      return replace_pods_without_their_port(cluster, node);  // Stopping it may have changed the node's list.
    }
  }
}

}  // namespace

void take_statuses(Cluster& cluster, const NodeEntry& node, const Report& report) {
  cluster.count_steps(node.pods.size());
  cluster.tables().pods.prefetch(node);
  boost::unordered_flat_map<PodId, const PodStatus*> statuses(report.pods.size());
  for (const PodStatus& status : report.pods) statuses[status.id] = &status;
  const std::vector<PodId> ids(node.pods.begin(), node.pods.end());
  for (const PodId id : ids) {
    const Pod* pod = cluster.find_pod(id);
    if (pod == nullptr) continue;
    const auto found = statuses.find(id);
    if (pod->active()) {
      take_status(cluster, *pod, found != statuses.end() ? *found->second : PodStatus{id});
    } else if (pod->state == PodState::Stopping && report.revision >= pod->revision) {
      if (found == statuses.end() || found->second->state > PodState::Stopping)
        finish_pod(cluster, *pod, PodState::Stopped, pod->reason);
    }
  }
  if (std::ranges::any_of(report.pods, [](const PodStatus& status) { return !status.ports.empty(); }))
    replace_pods_without_their_port(cluster, node);
}

}  // namespace berth
