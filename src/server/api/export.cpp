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

void add_deployment(Cluster& cluster, const DeploymentEntry& entry, Json& scenario) {
  const Deployment& deployment = entry.record;
  Spec spec = deployment.spec;
  spec.pod = deployment.pod(deployment.version_to_run());
  for (auto& [name, value] : spec.pod.env) value.clear();
  for (const Pod* pod : Roster(cluster, entry).holders) {
    const Volume* volume = binding_of(cluster, *pod, spec.pod);
    if (pod->conclusive && spec.kind != Kind::System && spec.replicas > 0) --spec.replicas;
    if (!pod->active() && (pod->conclusive || volume == nullptr)) continue;
    Json& item = scenario["pods"].emplace_back(Json{
        {"deployment", spec.key()}, {"replica", pod->replica}, {"node", pod->active() ? pod->node : volume->node}});
    if (!pod->active()) item["pending"] = true;
  }
  scenario["deployments"].push_back(write_spec(spec));
}

}  // namespace

Json export_scenario(Cluster& cluster) {
  Json scenario{{"nodes", Json::array()},
                {"config", write_config(cluster.config())},
                {"deployments", Json::array()},
                {"pods", Json::array()}};
  for (const NodeEntry* node : cluster.nodes()) {
    const bool idle_master =
        cluster.mode().is_reserved_for_server(node->record) && node->pods.empty() && node->volumes.empty();
    if (!idle_master) scenario["nodes"].push_back(write_node(spec_of(cluster, *node)));
  }
  std::vector<const DeploymentEntry*> running;
  for (const auto& [key, entry] : cluster.deployments()) {
    if (entry.record.wants_pods() && !lacks_spec(entry.record)) running.push_back(&entry);
  }
  std::ranges::sort(running, {}, [](const DeploymentEntry* entry) { return entry->record.serial; });
  for (const DeploymentEntry* entry : running) add_deployment(cluster, *entry, scenario);
  return scenario;
}

}  // namespace berth
