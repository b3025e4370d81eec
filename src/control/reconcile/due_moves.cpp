#include "control/reconcile/due_moves.h"

#include <algorithm>
#include <climits>

#include "control/reconcile/hard_rules.h"

namespace berth {

namespace {

bool is_on_ready_node(const Cluster& cluster, const Pod& pod) {
  return cluster.node(pod.node).record.status == NodeStatus::Ready;
}

/// It says yes where finding out would take longer than going through the deployment's pods.
bool may_have_pods_to_drain(const Cluster& cluster, const DeploymentEntry& deployment) {
  std::size_t steps = 0;
  return std::ranges::any_of(cluster.tables().nodes.draining(), [&](const std::string& name) {
    const auto& pods = cluster.node(name).pods;
    steps += 1 + pods.size();
    return steps > deployment.pods.size() ||
           std::ranges::any_of(pods, [&](PodId id) { return deployment.pods.contains(id); });
  });
}

/// The outdated holders that are unsteady, and the first `enough` steady ones that an update could replace now; in
/// order of replica.
std::vector<const Pod*> first_to_update(ReconcilePass& pass, std::size_t enough) {
  std::vector<const Pod*> pods;
  std::map<int, std::size_t> taken_by_version;
  for_each_outdated_steady_pod(pass, [&](const Pod& pod) {
    if (!is_on_ready_node(pass.cluster, pod)) return true;
    pods.push_back(&pod);
    return ++taken_by_version[pod.version] < enough;
  });
  std::ranges::sort(pods, {}, &Pod::replica);
  pods.resize(std::min(pods.size(), enough));
  const auto steady = std::ssize(pods);
  std::ranges::copy_if(pass.short_roster()->unsteady_holders, std::back_inserter(pods),
                       [&](const Pod* pod) { return is_outdated(pass.deployment(), *pod); });
  std::ranges::inplace_merge(pods, pods.begin() + steady, {}, &Pod::replica);
  return pods;
}

}  // namespace

void for_each_outdated_steady_pod(ReconcilePass& pass, const std::function<bool(const Pod&)>& visit) {
  for (const auto& [version, count] : pass.entry.steady.by_version) {
    if (!is_outdated(pass.deployment(), version)) continue;
    const auto& in_order = pass.cluster.index_steady_pods(pass.spec().key()).in_order;
    auto next = in_order.lower_bound({version, INT_MIN, 0});
    for (int left = count; left > 0 && visit(pass.cluster.pod(std::get<2>(*next))); --left) ++next;
  }
}

std::vector<DueMove> due_moves(ReconcilePass& pass, std::size_t enough) {
  Cluster& cluster = pass.cluster;
  const Deployment& deployment = pass.deployment();
  const Kind kind = pass.spec().kind;
  const auto forbidden = forbidden_pods(cluster, pass.entry);
  const bool only_updates = forbidden.empty() && !may_have_pods_to_drain(cluster, pass.entry);
  std::vector<DueMove> due;
  for (const auto pods = only_updates ? first_to_update(pass, enough) : pass.roster()->holders; const Pod* pod : pods) {
    if (!pod->active() || pod->replaced_by != 0 || pod->arriving) continue;
    const bool outdated = is_outdated(deployment, *pod);
    if (!is_on_ready_node(cluster, *pod)) continue;
    const Node& node = cluster.node(pod->node).record;
    const bool draining = node.scheduling == Scheduling::Draining;
    const auto rule = forbidden.find(pod->id);
    if (outdated && (kind != Kind::System || !draining)) {
      due.push_back({pod, Cause::Update, ""});
    } else if (draining && kind == Kind::Service) {
      due.push_back({pod, Cause::Drain, pod->node + " is being drained"});
    } else if (rule != forbidden.end() && kind != Kind::System) {
      due.push_back({pod, Cause::Rule, rule->second});
    }
  }
  std::ranges::stable_partition(due, [](const DueMove& move) { return !move.pod->healthy(); });
  return due;
}

}  // namespace berth
