#include "formats/kubernetes/snapshot.h"

#include "formats/foreign/uneven_pods.h"
#include "formats/kubernetes/workloads.h"
#include "model/find_in.h"
#include "model/limits.h"

namespace berth::kubernetes {

Result<Scenario> scenario_of(Inventory& inventory, const std::string& file, std::vector<std::string>& warnings) {
  if (inventory.nodes().empty())
    return invalid(
        "{}: has no Node; a snapshot lists them too, as `kubectl get nodes,pods,deploy,rs,sts,ds,jobs,pdb,pv,pvc,"
        "priorityclasses -A -o json` does",
        file);
  std::vector<Workload> workloads = workloads_of(inventory, Fidelity::Rehearsal);
  Scenario scenario{.nodes = std::move(inventory.nodes()), .batch_time = Scenario::kLongest};
  scenario.config.scheduling.rebalance_interval = {};
  scenario.config.scheduling.chosen_wait = Duration{};
  std::map<std::string, NodeSpec*> nodes;
  for (NodeSpec& node : scenario.nodes) nodes[node.machine.name] = &node;

  std::int64_t replicas = 0;
  for (Workload& workload : workloads) {
    const std::string key = workload.spec.key();
    for (const auto& [number, pod] : workload.replicas) {
      NodeSpec* const* node = find_in(nodes, pod->node);
      if (node == nullptr && !pod->node.empty())
        workload.remarks.insert("a pod is on a node that is not given, and so is taken to be pending");
      if (node == nullptr) continue;
      scenario.pods.push_back({key, number, pod->node});
      count_difference(**node, pod->request, workload.spec.pod.resources);
    }
    replicas += workload.spec.replicas;
  }
  if (replicas > limits::kReplicas) return invalid("{}: more than the limit of 10,000,000 replicas in all", file);
  std::ranges::for_each(scenario.nodes, settle_differences);
  std::ranges::move(warnings_of(inventory, workloads, file), std::back_inserter(warnings));
  scenario.deployments.reserve(workloads.size());
  for (Workload& workload : workloads) scenario.deployments.push_back(std::move(workload.spec));
  return scenario;
}

}  // namespace berth::kubernetes
