#include "server/api/export.h"

#include "control/nodes/recovery.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/roster.h"
#include "formats/spec/write.h"

namespace berth {
namespace {

NodeSpec spec_of(const Cluster& cluster, const NodeEntry& node) {
  const Node& record = node.record;
  // A simulation has only workers, and a cordoned one keeps its pods and takes no more, as a master does.
  const bool closed = record.scheduling != Scheduling::Open || (cluster.mode().is_reserved_for_server(record));
  NodeSpec spec{record.machine(), cluster.mode().counted_use(node.used), 0, record.failures, record.status, closed};
  spec.failures.as_of -= cluster.now().time_since_epoch();
  return spec;
}

/// What a scenario is written from. It is far smaller than the text, and is independent of the cluster.
struct ClusterCopy {
  struct Replica {
    /// Its position in `deployments`.
    std::uint32_t deployment;
    int number;
    NodeId node;
    bool pending;
  };

  std::vector<NodeSpec> nodes;
  std::unordered_map<NodeId, std::string> node_names;
  std::vector<Spec> deployments;
  std::vector<Replica> replicas;
};

void add_deployment(Cluster& cluster, const DeploymentEntry& entry, ClusterCopy& copy) {
  const Deployment& deployment = entry.record;
  Spec spec = deployment.spec;
  spec.pod = deployment.pod(deployment.version_to_run());
  for (auto& [name, value] : spec.pod.env) std::string().swap(value);  // `clear` would keep the memory.
  for (const Pod* pod : Roster(cluster, entry).holders) {
    const Volume* volume = binding_of(cluster, *pod, spec.pod);
    if (pod->conclusive && spec.kind != Kind::System && spec.replicas > 0) --spec.replicas;
    if (!pod->active() && (pod->conclusive || volume == nullptr)) continue;
    copy.replicas.push_back({static_cast<std::uint32_t>(copy.deployments.size()), pod->replica,
                             cluster.node(pod->active() ? pod->node : volume->node).id, !pod->active()});
  }
  copy.deployments.push_back(std::move(spec));
}

Json write_replica(const ClusterCopy& copy, const ClusterCopy::Replica& replica) {
  Json item{{"deployment", copy.deployments[replica.deployment].key()},
            {"replica", replica.number},
            {"node", copy.node_names.at(replica.node)}};
  if (replica.pending) item["pending"] = true;
  return item;
}

}  // namespace

Result<JsonWriter> Exporter::begin(Cluster& cluster) {
  constexpr std::size_t kMostCopies = 3;
  std::erase_if(copies_, [](const auto& copy) { return copy.expired(); });
  if (copies_.size() >= kMostCopies)
    return fail(ErrorCode::Unavailable, "the server is at its limit of {} exports at once; try again", kMostCopies);
  const auto copy = std::make_shared<ClusterCopy>();
  copies_.push_back(copy);
  for (const NodeEntry* node : cluster.nodes()) {
    const bool idle_master =
        cluster.mode().is_reserved_for_server(node->record) && node->pods.empty() && node->volumes.empty();
    if (!idle_master) copy->nodes.push_back(spec_of(cluster, *node));
    copy->node_names[node->id] = node->name();
  }
  std::vector<const DeploymentEntry*> running;
  for (const auto& [key, entry] : cluster.deployments()) {
    if (entry.record.wants_pods() && !lacks_spec(entry.record)) running.push_back(&entry);
  }
  std::ranges::sort(running, {}, [](const DeploymentEntry* entry) { return entry->record.serial; });
  for (const DeploymentEntry* entry : running) add_deployment(cluster, *entry, *copy);
  const auto node = [copy](std::size_t i) { return write_node(copy->nodes[i]); };
  const auto deployment = [copy](std::size_t i) { return write_spec(copy->deployments[i]); };
  const auto pod = [copy](std::size_t i) { return write_replica(*copy, copy->replicas[i]); };
  return json_object({{"nodes", json_list(copy->nodes.size(), node)},
                      {"config", json_value(write_config(cluster.config()))},
                      {"deployments", json_list(copy->deployments.size(), deployment)},
                      {"pods", json_list(copy->replicas.size(), pod)}});
}

}  // namespace berth
