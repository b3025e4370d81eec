#include "control/nodes/liveness.h"

#include "control/nodes/lost_pods.h"

namespace berth {
namespace {

constexpr std::size_t kFewestForAMassFailure = 5;

void set_status(Cluster& cluster, const NodeEntry& node, NodeStatus status) {
  cluster.edit(node.record, [&](Node& record) { record.status = status; });
}

std::string silence(const Cluster& cluster, const NodeEntry& node) {
  const Duration span = cluster.now() - node.contact.heard;
  return "silent for " + spell(span < 1s ? span : std::chrono::floor<std::chrono::seconds>(span));
}

/// Whether so many workers are silent at once that none should be declared dead yet.
bool is_mass_failure(Cluster& cluster, std::size_t silent, std::size_t workers) {
  std::optional<Time>& since = cluster.checks().mass_failure_since;
  if (silent < kFewestForAMassFailure || 2 * silent <= workers) {
    since.reset();
    return false;
  }
  const Duration hold = cluster.config().liveness.mass_failure_hold;
  if (!since) {
    since = cluster.now();
    cluster.note(
        EventType::MassFailureHold, "",
        fmt::format(
            "{} of {} workers are silent, so the fault may be the server's network; none is declared dead for {}",
            silent, workers, spell(hold)));
  }
  return cluster.now() < *since + hold;
}

/// Whether agents have been connecting in crowds for two checks or more, so that the silent ones may only be waiting
/// for their turn. As for a mass failure, that excuse does not last.
bool are_agents_queueing(Cluster& cluster) {
  constexpr std::size_t kFewestForACrowd = 200;
  PeriodicChecks& checks = cluster.checks();
  if (std::exchange(checks.hellos, 0) < kFewestForACrowd) {
    checks.crowded_since.reset();
    return false;
  }
  const Time since = checks.crowded_since.emplace(checks.crowded_since.value_or(cluster.now()));
  return since < cluster.now() && cluster.now() < since + cluster.config().liveness.mass_failure_hold;
}

}  // namespace

void check_liveness(Cluster& cluster) {
  const LivenessConfig& config = cluster.config().liveness;
  const Time now = cluster.now();
  // A check that is this late means that the server itself was frozen, so the silence is not the nodes' fault.
  const bool was_frozen = now - cluster.checks().next_liveness_check >= config.not_ready_after - config.heartbeat;
  // Silence is measured up to when the check was due, since later heartbeats may be waiting unread.
  const Time listened_until = std::exchange(cluster.checks().next_liveness_check, now + config.check);

  const bool is_excused = are_agents_queueing(cluster) || was_frozen;
  std::size_t workers = 0;
  std::vector<const NodeEntry*> silent;
  for (const NodeEntry* node : cluster.nodes()) {
    if (node->record.role == Role::Master || node->record.status == NodeStatus::Dead) continue;
    ++workers;
    if (is_excused) cluster.contact(*node).heard = now;
    if (node->record.status == NodeStatus::Ready && listened_until - node->contact.heard >= config.not_ready_after) {
      set_status(cluster, *node, NodeStatus::NotReady);
      cluster.note(EventType::NodeNotReady, node->name(), silence(cluster, *node) + "; it gets no new pods");
    }
    if (node->record.status == NodeStatus::NotReady) silent.push_back(node);
  }
  if (is_mass_failure(cluster, silent.size(), workers)) return;
  for (const NodeEntry* node : silent) {
    if (listened_until - node->contact.heard < config.dead_after) continue;
    set_status(cluster, *node, NodeStatus::Dead);
    cluster.queue_assignment(*node);
    cluster.note(EventType::NodeDead, node->name(), silence(cluster, *node) + "; its pods are placed again");
    lose_pods(cluster, *node, fmt::format("its node {} is dead", node->name()), true);
  }
}

void forgive_silence(Cluster& cluster, Duration span) {
  for (const NodeEntry* node : cluster.nodes())
    cluster.contact(*node).heard += std::min(span, cluster.now() - node->contact.heard);
}

}  // namespace berth
