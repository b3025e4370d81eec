#include "server/state/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "control/requests/summary.h"
#include "model/restart.h"
#include "server/state/detailed_metrics.h"

namespace berth {
namespace {

prometheus::Histogram::BucketBoundaries buckets() {
  return {1e-6, 2.5e-6, 5e-6, 1e-5, 2.5e-5, 5e-5, 1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 1e-2, 0.1, 1, 10};
}

double in_seconds(std::chrono::nanoseconds duration) { return std::chrono::duration<double>(duration).count(); }

/// A pod in a crash loop passes through most states, so this goes by its replica's crashes instead.
int pods_in_a_crash_loop(const Cluster& cluster) {
  int count = 0;
  for (const auto& [key, deployment] : cluster.deployments()) {
    for (const PodId id : deployment.pods) {
      const Pod& pod = cluster.pod(id);
      const bool forgiven = pod.healthy() && cluster.now() - *pod.healthy_since >= kForgivenAfter;
      const bool stands_for_replica = (pod.pending() || pod.active()) && pod.replaces == 0;
      if (stands_for_replica && !forgiven && pod.crashes.in_a_row + pod.inherited.in_a_row >= kCrashesToGiveUp) ++count;
    }
  }
  return count;
}

}  // namespace

struct Metrics::Impl {
  template <class Metric>
  prometheus::Family<Metric>& family(prometheus::detail::Builder<Metric> builder, const std::string& name,
                                     const std::string& help) {
    return builder.Name("berth_" + name).Help(help).Register(registry);
  }
  prometheus::Counter& counter(const std::string& name, const std::string& help) {
    return family(prometheus::BuildCounter(), name, help).Add({});
  }

  prometheus::Registry registry;
  /// By kind, then by whether there is an affinity or a spread.
  std::array<std::array<prometheus::Histogram*, 2>, kNames<Kind>.size()> invocations{};
  prometheus::Counter& placed = counter("placements_total", "Pods given a node.");
  prometheus::Counter& failed = counter("placement_failures_total", "Times that replicas were left pending.");
  prometheus::Counter& store_failures = counter("store_failures_total", "Commits that could not be stored.");
  prometheus::Histogram& commits =
      family(prometheus::BuildHistogram(), "store_commit_seconds", "Time to store a commit.").Add({}, buckets());
  prometheus::Family<prometheus::Gauge>& nodes = family(prometheus::BuildGauge(), "nodes", "Nodes, by status.");
  prometheus::Family<prometheus::Gauge>& pods = family(prometheus::BuildGauge(), "pods", "Pods, by state.");
  prometheus::Gauge& gpus = family(prometheus::BuildGauge(), "gpus", "GPUs of all workers.").Add({});
  prometheus::Gauge& gpus_reserved =
      family(prometheus::BuildGauge(), "gpus_reserved", "GPUs that pods have, whole or in shares.").Add({});
  prometheus::Gauge& crash_looping =
      family(prometheus::BuildGauge(), "pods_crash_looping", "Pods whose replica keeps crashing.").Add({});
};

Metrics::Metrics() : impl_(std::make_unique<Impl>()) {
  auto& family =
      impl_->family(prometheus::BuildHistogram(), "scheduler_invoke_seconds", "Time to choose a node for one replica.");
  for (std::size_t kind = 0; kind < kNames<Kind>.size(); ++kind) {
    for (const bool ruled : {false, true}) {
      impl_->invocations[kind][ruled ? 1 : 0] = &family.Add(
          {{"kind", std::string(kNames<Kind>[kind])}, {"affinity_or_spread", ruled ? "true" : "false"}}, buckets());
    }
  }
}

Metrics::~Metrics() = default;

void Metrics::observe(std::span<const DecisionTiming> decisions) {
  for (const DecisionTiming& decision : decisions) {
    for (std::size_t i = 0; i < decision.count; ++i)
      impl_->invocations[static_cast<std::size_t>(decision.kind)][decision.ruled ? 1 : 0]->Observe(
          in_seconds(decision.duration));
    (decision.placed ? impl_->placed : impl_->failed).Increment(static_cast<double>(decision.count));
  }
}

void Metrics::observe_commit(std::chrono::nanoseconds duration, bool stored) {
  impl_->commits.Observe(in_seconds(duration));
  if (!stored) impl_->store_failures.Increment();
}

std::string Metrics::render(Cluster& cluster) {
  const StateCounts states = count_states(cluster);
  for (std::size_t i = 0; i < states.nodes.size(); ++i)
    impl_->nodes.Add({{"status", std::string(kNames<NodeStatus>[i])}}).Set(states.nodes[i]);
  for (std::size_t i = 0; i < states.pods.size(); ++i)
    impl_->pods.Add({{"state", std::string(kNames<PodState>[i])}}).Set(states.pods[i]);
  std::int64_t reserved = 0;
  for (const auto& [project, used] : cluster.tables().pods.usage()) reserved += used[kGpu];
  impl_->gpus.Set(static_cast<double>(cluster.tables().nodes.total_capacity()[kGpu]) / kWholeGpu);
  impl_->gpus_reserved.Set(static_cast<double>(reserved) / kWholeGpu);
  impl_->crash_looping.Set(pods_in_a_crash_loop(cluster));
  std::vector<prometheus::MetricFamily> families = impl_->registry.Collect();
  std::ranges::move(detailed_metrics(cluster), std::back_inserter(families));
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace berth
