#include "server/api/views.h"

#include <fmt/chrono.h>

#include "control/reconcile/pod_steps.h"
#include "control/reconcile/runs.h"
#include "control/requests/readiness.h"
#include "control/requests/summary.h"
#include "formats/output/write_event.h"
#include "model/service_names.h"
#include "server/api/deployment_state.h"
#include "server/api/use_views.h"

namespace berth {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// CPU in cores, sizes in bytes, network in bits a second. What is undeclared is left out.
Json amounts(const Resources& resources) {
  Json out{{"cpu", static_cast<double>(resources.cpu.value) / 1000}};
  for (const Dimension d : {kMemory, kDisk, kNetwork}) {
    if (resources[d] != kUndeclared) out[std::string(name_of(d))] = resources[d];
  }
  for (const auto& [name, count] : resources.countable) out[name] = count;
  if (resources.gpu_share != 0) out["gpu"] = static_cast<double>(resources.gpu_milli()) / kWholeGpu;
  return out;
}

}  // namespace

std::string timestamp(Time time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(whole.time_since_epoch().count()), (time - whole).count());
}

bool takes_pods(const Cluster& cluster, const NodeEntry& node) {
  return cluster.mode().availability_of(node.record) == Availability::Open;
}

Json deployment_view(Cluster& cluster, const DeploymentEntry& deployment) {
  const Deployment& record = deployment.record;
  const Progress progress = progress_of(cluster, deployment);
  const DeploymentState state = deployment_state(deployment, progress);
  Json view{{"project", record.spec.project},    {"name", record.spec.name},
            {"replicas", progress.replicas},     {"running", progress.running},
            {"pending", progress.pending},       {"version", record.version},
            {"kind", name_of(record.spec.kind)}, {"state", state.summary},
            {"priority", record.spec.priority},  {"healthy", progress.healthy},
            {"updated", progress.updated},       {"unplaced", progress.unplaced},
            {"moving", progress.moving},         {"crashing", progress.crashing},
            {"succeeded", progress.succeeded},   {"failed", progress.failed},
            {"stopped", record.stopped},         {"rollout", name_of(record.rollout)},
            {"failure", record.failure},         {"blocked", what_holds_up(cluster, deployment)},
            {"recovered", record.recovered}};
  view["reason"] =
      progress.first_pending == nullptr ? "" : PodViews(cluster).why_pending(*progress.first_pending).message;
  const std::optional<Time> next = next_run(record);
  view["next_run"] = next ? Json(timestamp(*next)) : Json();
  view["runs"] = record.spec.starts_runs() ? Json(record.runs) : Json();
  view["run_of"] = text_or_null(record.run_of);
  view["domain_name"] = domain_name_view(record);
  view["queued"] = progress.queued;
  view["autoscale"] = autoscale_view(cluster, deployment);
  view["placed"] = progress.placed;
  view["warnings"] = rule_warnings(cluster, record.spec);
  view["ready"] = state.ready;
  view["outcome"] = name_of(state.outcome);
  return view;
}

Json node_view(const Cluster& cluster, const NodeEntry& node) {
  const Machine machine = node.record.machine();
  return {{"name", node.name()},
          {"role", name_of(node.record.role)},
          {"status", name_of(node.record.status)},
          {"scheduling", name_of(node.record.scheduling)},
          {"takes_pods", takes_pods(cluster, node)},
          {"labels", machine.all_labels()},
          {"capacity", amounts(machine.capacity)},
          {"reserved", amounts(reserved_on(cluster, node))},
          {"used", amounts(node.used)},
          {"pods", live_pods_on(cluster, node)},
          {"address", text_or_null(machine.address)},
          {"publish_address", text_or_null(machine.publish_address)},
          {"runs_containers", machine.runs_containers},
          {"has_names", machine.has_names},
          {"max_pods", cluster.occupancy(node).pod_limit},
          {"utilisation", tidy(utilisation_of(cluster, node))},
          {"failure_signal", tidy(node.record.failures.at(cluster.now()))}};
}

Json domain_name_view(const Deployment& deployment) {
  return deployment.address == 0 ? Json() : Json(domain_name_of(deployment.spec.key()));
}

Json volume_view(const Volume& volume) {
  return {{"project", project_in(volume.deployment)},
          {"deployment", name_in(volume.deployment)},
          {"replica", volume.replica},
          {"names", volume.names},
          {"node", volume.node},
          {"state", name_of(volume.state)},
          {"id", volume.id}};
}

Json event_view(std::uint64_t number, const Event& event) {
  Json view{{"id", number}, {"time", timestamp(event.at)}};
  view.update(write_event(event));
  return view;
}

Json decision_view(const Decision& decision) {
  return {{"time", timestamp(decision.at)},
          {"pod", decision.pod},
          {"project", project_in(decision.deployment)},
          {"deployment", name_in(decision.deployment)},
          {"node", text_or_null(decision.node)},
          {"score", decision.score ? Json(tidy(*decision.score)) : Json()},
          {"cause", name_of(decision.cause)},
          {"duration_us", static_cast<double>(decision.duration.count()) / 1000},
          {"reason", decision.reason}};
}

Json strategy_view(const Strategy& strategy) {
  Json weights;
  for (std::size_t i = 0; i < kWeightNames.size(); ++i) weights[std::string(kWeightNames[i])] = strategy.weights[i];
  return {{"strategy", strategy.name()}, {"weights", std::move(weights)}};
}

Json moves_view(std::span<const PlannedMove> moves) {
  Json view{{"moves", Json::array()}, {"blocked", Json::array()}, {"staying", Json::array()}};
  for (const PlannedMove& move : moves) {
    view[move.blocked      ? "blocked"
         : move.to.empty() ? "staying"
                           : "moves"]
        .push_back({{"pod", move.pod},
                    {"project", project_in(move.deployment)},
                    {"deployment", name_in(move.deployment)},
                    {"from", move.from},
                    {"to", text_or_null(move.to)},
                    {"reason", move.reason}});
  }
  return view;
}

void PodViews::turn_to(const std::string& deployment) {
  if (deployment == deployment_) return;
  deployment_ = deployment;
  reasons_.reset();
  common_reason_.reset();
}

Shortage PodViews::why_pending(const Pod& pod) {
  turn_to(pod.deployment);
  if (!reasons_) reasons_.emplace(cluster_, cluster_.deployment(pod.deployment));
  return reasons_->of(pod);
}

std::string PodViews::reason_of(const Pod& pod) {
  if (!pod.pending()) return reason_with_readiness(cluster_, pod);
  const Volume* volume = binding_of(cluster_, pod, cluster_.template_of(pod));
  if (pod.cause == Cause::Restore || own_node(cluster_, pod, volume) != nullptr) return why_pending(pod).message;
  turn_to(pod.deployment);
  if (!common_reason_) common_reason_ = why_pending(pod).message;
  return *common_reason_;
}

Json PodViews::operator()(const Pod& pod) {
  Json ports = Json::object();
  for (const auto& [port, host] : pod.ports) ports[std::to_string(port)] = host;
  const Duration age = std::max(cluster_.now() - pod.created_at(), Duration{});
  const Pod* old = cluster_.find_pod(pod.replaces);
  Json tasks = Json::array();
  for (const TaskStatus& task : pod.extras->tasks) {
    tasks.push_back({{"name", task.name},
                     {"state", name_of(task.state)},
                     {"healthy", task.healthy},
                     {"restarts", task.restarts},
                     {"reason", task.reason}});
  }
  return {{"id", pod.name()},
          {"project", project_in(pod.deployment)},
          {"deployment", name_in(pod.deployment)},
          {"replica", pod.replica},
          {"node", pod.pending() ? Json() : Json(pod.node)},
          {"state", name_of(pod.state)},
          {"reason", reason_of(pod)},
          {"restarts", pod.restarts + pod.inherited.total},
          {"ports", std::move(ports)},
          {"version", pod.version},
          {"healthy", pod.healthy()},
          {"not_ready", why_not_ready(cluster_, pod)},
          {"canary", pod.canary},
          {"since", timestamp(pod.since)},
          {"created", timestamp(pod.created_at())},
          {"age_seconds", std::chrono::floor<std::chrono::seconds>(age).count()},
          {"replaces", old == nullptr ? Json() : Json(old->name())},
          {"gpus", pod.extras->gpus},
          {"use", use_view(cluster_, pod)},
          {"tasks", std::move(tasks)}};
}

}  // namespace berth
