#include "control/reconcile/arrivals.h"

#include <optional>

#include "control/reconcile/hard_rules.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/rollout.h"
#include "model/restart.h"

namespace berth {
namespace {

void finish_move(Cluster& cluster, const Pod& pod) {
  const Pod* old = cluster.find_pod(pod.replaces);
  if (pod.cause != Cause::Update) {
    const std::string from = old == nullptr ? "" : " from " + old->node;
    cluster.note(EventType::PodMoved, pod,
                 fmt::format("replica {} moved{} to {} ({})", pod.replica, from, pod.node, name_of(pod.cause)));
  }
  if (old != nullptr) stop_pod(cluster, *old, fmt::format("{} on {} has taken its place", pod.name(), pod.node));
  cluster.edit(pod, [&](Pod& arrived) {
    arrived.arriving = false;
    if (arrived.moved_at && arrived.cause != Cause::Update) arrived.moved_at = cluster.now();
  });
}

/// Why a canary is of no more use; empty while it is.
std::string why_canary_ends(const ReconcilePass& pass, const Pod& pod) {
  const Deployment& deployment = pass.deployment();
  if (deployment.rollout == Rollout::Failed) return "its update has failed";
  if (deployment.gate != Gate::Canaries || !has_latest_version(deployment, pod))
    return fmt::format("version {} is wanted now", deployment.version);
  if (pod.replaces == 0) return "the pod that it ran beside has gone";
  const NodeEntry& beside = pass.cluster.node(pass.cluster.pod(pod.replaces).node);
  return beside.record.scheduling >= Scheduling::Draining ? beside.name() + " is being drained" : "";
}

/// `forbidden` is filled in when it is first needed, and is shared by the arrivals of one pass.
void check_arrival(ReconcilePass& pass, const Pod& pod, std::optional<std::map<PodId, std::string>>& forbidden) {
  Cluster& cluster = pass.cluster;
  const UpdatePolicy policy = pass.spec().update;
  if (pod.canary) {
    if (const std::string why = why_canary_ends(pass, pod); !why.empty()) return give_up_move(cluster, pod, why, false);
  } else if (!has_wanted_version(pass.deployment(), pod)) {
    return give_up_move(cluster, pod, fmt::format("version {} is wanted now", pass.deployment().version_to_run()),
                        false);
  }
  const NodeEntry* node = cluster.find_node(pod.node);
  if (pod.replaces != 0 && node->record.scheduling >= Scheduling::Draining) {
    return give_up_move(cluster, pod, pod.node + " is being drained", false);
  }
  if (pod.pending() && pod.replaces != 0) return;  // It waits for the budget, and has no deadline yet.
  if (pod.crashes.total >= kCrashesToGiveUp) {
    return give_up_move(cluster, pod,
                        fmt::format("it crashed {} times; the last time: {}", pod.crashes.total, pod.reason), true);
  }
  // What a silent node last said of the pod may no longer be true.
  const bool heard = node != nullptr && node->record.status == NodeStatus::Ready;
  if (heard && !node->contact.reported)
    return;  // The server has just started; the first report triggers another check.
  if (pod.canary && pod.healthy() && (!heard || has_proved_healthy(pass, pod))) return;  // It waits to be promoted.
  if (heard && has_proved_healthy(pass, pod)) {
    // The rules or the node's labels may have changed since the move began. The old pod is not given up for a new one
    // that would have to leave at once.
    if (pod.replaces != 0 && !forbidden) forbidden = forbidden_pods(cluster, pass.entry);
    const std::string* rule = pod.replaces != 0 ? find_in(*forbidden, pod.id) : nullptr;
    return rule != nullptr ? give_up_move(cluster, pod, *rule, false) : finish_move(cluster, pod);
  }
  if (pass.reached(pod.since + policy.deadline)) {
    give_up_move(cluster, pod,
                 fmt::format("it was not healthy for {} within the deadline of {}", spell(policy.min_healthy),
                             spell(policy.deadline)),
                 true);
  }
}

}  // namespace

bool has_proved_healthy(ReconcilePass& pass, const Pod& pod) {
  if (!pod.healthy() || pod.unconfirmed) return false;
  const Time steady_since = std::max(*pod.healthy_since, pod.extras->check_failed_at.value_or(Time{}));
  return pass.reached(steady_since + pass.spec().update.min_healthy);
}

void check_arrivals(ReconcilePass& pass) {
  const auto roster = pass.short_roster();
  std::optional<std::map<PodId, std::string>> forbidden;
  for (const PodId id : roster->arriving) check_arrival(pass, pass.cluster.pod(id), forbidden);
  if (!roster->arriving.empty()) pass.watches_health = true;
}

void give_up_move(Cluster& cluster, const Pod& pod, const std::string& why, bool at_fault) {
  const Deployment& deployment = cluster.owner(pod);
  const bool fails_update = at_fault && pod.cause == Cause::Update && has_latest_version(deployment, pod) &&
                            deployment.rollout == Rollout::Updating;
  const std::string failure = fmt::format("{} on {}: {}", pod.name(), pod.node.empty() ? "no node" : pod.node, why);
  const Pod* old = cluster.find_pod(pod.replaces);
  cluster.note(EventType::MoveGivenUp, pod,
               old == nullptr ? why : fmt::format("{}; {} stays on {}", why, old->name(), old->node));
  if (old == nullptr) {
    cluster.edit(pod, [](Pod& staying) { staying.arriving = staying.canary = false; });
  } else {
    if (at_fault && !fails_update) {
      cluster.edit(*old, [&](Pod& staying) {
        staying.left = with_departure(nodes_to_avoid(staying, cluster.now()), pod.node, cluster.now());
        staying.moved_at = cluster.now();
      });
    }
    stop_pod(cluster, pod, "its move was given up");
  }
  if (fails_update) fail_update(cluster, deployment, failure);
}

}  // namespace berth
