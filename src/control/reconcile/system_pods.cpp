#include "control/reconcile/system_pods.h"

#include <map>
#include <set>
#include <string>

#include "control/reconcile/free_replica_numbers.h"
#include "control/reconcile/hard_rules.h"
#include "control/reconcile/pod_steps.h"
#include "placement/placing_order.h"

namespace berth {
namespace {

/// Returns the nodes that still have a pod of the deployment.
NodeSet stop_unwanted_system_pods(ReconcilePass& pass, const Filter& filter) {
  Cluster& cluster = pass.cluster;
  for (const auto& [id, why] : forbidden_pods(cluster, pass.entry)) {
    stop_replica(cluster, cluster.pod(id), why);
  }
  NodeSet served;
  for (const auto roster = pass.roster(); const Pod* pod : roster->holders) {
    const NodeEntry* home = cluster.find_node(pod->home);
    const auto may_start = [&] {
      const Node& node = home->record;
      return filter.eligible().has(home->id) || node.status == NodeStatus::NotReady ||
             (node.role == Role::Master && pod->arriving);
    };
    if (home == nullptr || (pod->pending() && !may_start())) {
      stop_replica(cluster, *pod, "its node is gone");
    } else {
      served.set(home->id);
    }
  }
  return served;
}

/// Numbers new system pods. A node that has a replica's volume gets that replica's number. Other nodes get the lowest
/// numbers that belong to no volume, and to no pod that may yet return with a dead node.
class SystemReplicaNumbers {
 public:
  SystemReplicaNumbers(const ReconcilePass& pass, const Roster& roster) : free_(roster) {
    for (const Pod* pod : roster.finished) {
      if (pod->lost) reserved_.insert(pod->replica);
    }
    if (!pass.spec().pod.binds()) return;
    for (const auto& [id, volume] : pass.cluster.volumes()) {
      if (volume.deployment != pass.spec().key() || !volume.binds() || roster.holder(volume.replica) != nullptr)
        continue;
      by_node_.emplace(volume.node, volume.replica);
      reserved_.insert(volume.replica);
    }
  }

  int for_node(const std::string& node) {
    if (const int* kept = find_in(by_node_, node)) return *kept;
    int replica = free_.next();
    while (reserved_.contains(replica)) replica = free_.next();
    return replica;
  }

 private:
  FreeReplicaNumbers free_;
  std::map<std::string, int> by_node_;
  std::set<int> reserved_;
};

}  // namespace

void match_system_pods(ReconcilePass& pass) {
  Cluster& cluster = pass.cluster;
  const Filter filter(cluster.fleet_for_ranking(), cluster.mode().rules_of(pass.spec()),
                      wanted_template(pass.deployment()));
  const NodeSet served = stop_unwanted_system_pods(pass, filter);
  SystemReplicaNumbers numbers(pass, *pass.roster());
  for (const NodeId id : system_nodes(cluster.fleet_for_ranking(), filter)) {
    if (served.has(id)) continue;
    const std::string& name = cluster.node(id).name();
    Pod pod = new_pod(cluster, pass.deployment(), numbers.for_node(name), Cause::Deploy);
    pod.home = name;
    cluster.put(std::move(pod));
  }
}

}  // namespace berth
