#include "server/state/detailed_metrics.h"

#include <map>
#include <string>

#include "control/requests/summary.h"

namespace berth {
namespace {

/// Gathers series into families, each of which is made when it is first named.
class SeriesList {
 public:
  /// For the series that are added from now on.
  void set_labels(std::vector<prometheus::ClientMetric::Label> labels) { labels_ = std::move(labels); }

  /// A name that ends in `_total` is a counter's. `name` must outlive the list.
  void add(std::string_view name, std::string_view help, double value) {
    const auto [place, is_new] = positions_.try_emplace(name, families_.size());
    if (is_new) {
      families_.push_back({"berth_" + std::string(name), std::string(help),
                           name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge});
    }
    prometheus::ClientMetric& series = families_[place->second].metric.emplace_back();
    series.label = labels_;
    series.counter.value = series.gauge.value = value;
  }

  [[nodiscard]] std::vector<prometheus::MetricFamily> take() { return std::move(families_); }

 private:
  std::vector<prometheus::ClientMetric::Label> labels_;
  std::vector<prometheus::MetricFamily> families_;
  std::map<std::string_view, std::size_t> positions_;
};

void add_deployment_series(const Cluster& cluster, const DeploymentEntry& deployment, SeriesList& list) {
  const Spec& spec = deployment.record.spec;
  const Progress progress = progress_of(cluster, deployment);
  list.set_labels({{"project", spec.project}, {"deployment", spec.name}, {"kind", std::string(name_of(spec.kind))}});
  list.add("deployment_replicas_wanted", "Replicas that should run: none while stopped, and none that has succeeded.",
           deployment.record.wants_pods() ? std::max(0, progress.replicas - progress.succeeded) : 0);
  list.add("deployment_replicas_healthy", "Replicas with a healthy pod.", progress.healthy);
  list.add("deployment_replicas_pending", "Replicas that wait for a node.", progress.pending);
  list.add("deployment_restarts_total", "Restarts of the deployment's pods.", static_cast<double>(deployment.restarts));
  if (spec.autoscale)
    list.add("deployment_replicas_max", "The most replicas that autoscale may give it.", spec.autoscale->max);
}

void add_node_series(const Cluster& cluster, const NodeEntry& node, SeriesList& list) {
  const auto cores = [](const Resources& amounts) { return static_cast<double>(amounts.cpu.value) / 1000; };
  const auto bytes = [](const Resources& amounts) { return static_cast<double>(amounts.memory.value); };
  const auto gpus = [](const Resources& amounts) { return static_cast<double>(amounts.gpu_milli()) / kWholeGpu; };
  const Resources& capacity = node.record.reported.capacity;
  const Resources reserved = reserved_on(cluster, node);
  list.set_labels({{"node", node.name()}});
  list.add("node_ready", "1 if the node is Ready, else 0.", node.record.status == NodeStatus::Ready ? 1 : 0);
  list.add("node_cpu_capacity_cores", "CPU that the node has.", cores(capacity));
  list.add("node_cpu_reserved_cores", "CPU that its pods request.", cores(reserved));
  list.add("node_cpu_unreserved_use_cores", "Measured use of CPU that no request covers.", cores(node.used));
  list.add("node_memory_capacity_bytes", "Memory that the node has.", bytes(capacity));
  list.add("node_memory_reserved_bytes", "Memory that its pods request.", bytes(reserved));
  list.add("node_memory_unreserved_use_bytes", "Measured use of memory that no request covers.", bytes(node.used));
  if (capacity.gpu_milli() == 0) return;
  list.add("node_gpus_capacity", "GPUs that the node has.", gpus(capacity));
  list.add("node_gpus_reserved", "GPUs that its pods have, whole or in shares.", gpus(reserved));
}

}  // namespace

std::vector<prometheus::MetricFamily> detailed_metrics(Cluster& cluster) {
  SeriesList list;
  if (!cluster.config().metrics.omits_deployments) {
    for (const auto& [key, deployment] : cluster.deployments()) {
      if (!deployment.record.removed) add_deployment_series(cluster, deployment, list);
    }
  }
  if (!cluster.config().metrics.omits_nodes) {
    for (const NodeEntry* node : cluster.nodes()) add_node_series(cluster, *node, list);
  }
  return list.take();
}

}  // namespace berth
