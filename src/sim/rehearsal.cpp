#include "sim/rehearsal.h"

#include <optional>

#include "control/reconcile/pending_reasons.h"
#include "control/requests/summary.h"
#include "model/text.h"
#include "sim/simulation.h"

namespace berth {
namespace {

/// How long the replacements are given, on top of the time that it takes to declare nodes dead.
constexpr Duration kTimeToRecover = 5min;
constexpr std::size_t kMostValuesPaired = 100;

/// Whether the deployment runs as many pods as before the loss. A system pod on a lost node does not count as missing,
/// nor does a pod that has finished.
bool has_recovered(Simulation& simulation, const Loss::Casualty& casualty, int finished_before) {
  Cluster* cluster = simulation.cluster();
  const int running = simulation.world().uptimes[casualty.deployment].running;
  const DeploymentEntry* entry = cluster == nullptr ? nullptr : cluster->find_deployment(casualty.deployment);
  if (entry == nullptr || entry->record.spec.kind == Kind::Service) return running >= casualty.before;
  const Progress progress = progress_of(*cluster, *entry);
  return entry->record.spec.kind == Kind::System ? running + progress.succeeded >= progress.replicas
                                                 : running + progress.succeeded - finished_before >= casualty.before;
}

std::string explain(Cluster& cluster, const Loss::Casualty& casualty, const std::string& lost, bool evicted) {
  const DeploymentEntry* entry = cluster.find_deployment(casualty.deployment);
  const Pod* pending = entry == nullptr ? nullptr : progress_of(cluster, *entry).first_pending;
  std::string eviction = evicted ? "it was evicted for pods of higher priority" : "";
  if (!casualty.recovered && pending != nullptr)
    return eviction + (evicted ? "; " : "") + PendingReasons(cluster, *entry).of(*pending).message;
  if (!casualty.recovered) return "its replacements are placed, and do not stay healthy";
  if (evicted || !casualty.went_down()) return eviction;
  return fmt::format("{} in {}", casualty.before == 1 ? "its only pod was" : "all its pods were", lost);
}

/// For a deployment with no healthy pod, before the loss or after it. Nullopt where it should have none: it is stopped,
/// has no replicas, or has succeeded.
std::optional<std::string> why_nothing_runs(Cluster& cluster, const DeploymentEntry& entry) {
  const Progress progress = progress_of(cluster, entry);
  const std::string lead = "it was not running before the loss either: ";
  if (!entry.record.wants_pods()) return std::nullopt;
  if (entry.record.spec.kind == Kind::System && progress.replicas == 0) return lead + "no node is eligible for it";
  if (progress.succeeded >= progress.replicas) return std::nullopt;
  if (progress.succeeded + progress.failed >= progress.replicas) return lead + "it has failed, and is not restarted";
  if (progress.first_pending != nullptr)
    return lead + PendingReasons(cluster, entry).of(*progress.first_pending).message;
  if (entry.record.spec.kind == Kind::Batch && progress.crashing == 0) return std::nullopt;  // It is between two pods.
  return lead + "its pods do not stay healthy";
}

Loss rehearse(Simulation& simulation, const std::string& label, const std::string& value,
              const std::vector<std::string>& nodes) {
  World& world = simulation.world();
  Cluster& cluster = simulation.final_cluster();
  const Duration start = world.now().time_since_epoch();
  // The server cannot tell a silent node from a dead one, so its pods are not counted on.
  std::vector<std::string> silent;
  for (const Simulation::Host& host : simulation.hosts()) {
    if (!host.linked) silent.push_back(host.agent.machine().name);
  }
  if (!silent.empty()) simulation.perform({.verb = Verb::Kill, .nodes = silent});

  std::map<std::string, std::pair<Loss::Casualty, int>> watched;
  for (auto& [key, uptime] : world.uptimes) {
    const DeploymentEntry* entry = cluster.find_deployment(key);
    if (entry == nullptr || uptime.running == 0) continue;
    uptime = {uptime.running, true, uptime.running, uptime.running};
    watched.try_emplace(key, Loss::Casualty{key, uptime.running, uptime.running, 0, true},
                        progress_of(cluster, *entry).succeeded);
  }
  const std::size_t first_event = simulation.events().size();
  simulation.perform({.verb = Verb::Kill, .nodes = nodes});

  const LivenessConfig liveness = cluster.config().liveness;
  const Duration end =
      start + liveness.dead_after + liveness.check + liveness.mass_failure_hold + world.start_time + kTimeToRecover;
  std::optional<std::pair<std::uint64_t, std::uint64_t>> last_seen;
  for (Duration time = start; time <= end; time += 1s) {
    simulation.run_until(time);
    const auto now = std::pair(simulation.stored().header.revision, world.health_changes);
    if (std::exchange(last_seen, now) == now) continue;
    for (auto& [key, watch] : watched) {
      Loss::Casualty& casualty = watch.first;
      const Uptime& uptime = world.uptimes[key];
      if (uptime.running >= casualty.before && casualty.recovered) continue;
      const bool had_recovered = std::exchange(casualty.recovered, has_recovered(simulation, casualty, watch.second));
      if (!casualty.recovered) casualty.least = std::min(casualty.least, uptime.running);
      if (!had_recovered) casualty.recovery = time - start;
    }
  }

  std::set<std::string> evicted;
  for (const Event& event : std::span(simulation.events()).subspan(first_event)) {
    if (event.type == EventType::PodPreempted) evicted.insert(event.deployment);
  }
  Loss loss{value, static_cast<int>(nodes.size())};
  for (auto& [key, watch] : watched) {
    Loss::Casualty& casualty = watch.first;
    if (casualty.least == casualty.before) continue;
    casualty.after = world.uptimes[key].running;
    casualty.reason = explain(cluster, casualty, fmt::format("{} {}", label, value), evicted.contains(key));
    const DeploymentEntry* entry = cluster.find_deployment(key);
    casualty.has_no_node_left =
        casualty.recovered && casualty.after == 0 && entry != nullptr && entry->record.spec.kind == Kind::System;
    if (casualty.has_no_node_left) casualty.reason = "no other node is eligible for it";
    loss.casualties.push_back(std::move(casualty));
  }
  for (const auto& [key, entry] : cluster.deployments()) {
    if (watched.contains(key) || world.uptimes[key].running > 0) continue;
    if (auto reason = why_nothing_runs(cluster, entry))
      loss.casualties.push_back({key, 0, 0, 0, false, {}, std::move(*reason)});
  }
  return loss;
}

Result<NodeGroups> pairs_of(const NodeGroups& groups, const std::string& label) {
  if (groups.size() < 2) return invalid("the label {} has only one value, so no two can be lost", quote(label));
  if (groups.size() > kMostValuesPaired)
    return invalid("the label {} has {} values, above the limit of 100 to lose in pairs", quote(label), groups.size());
  NodeGroups pairs;
  for (auto first = groups.begin(); first != groups.end(); ++first) {
    for (auto second = std::next(first); second != groups.end(); ++second) {
      std::vector<std::string>& nodes = pairs[first->first + " and " + second->first] = first->second;
      nodes.insert(nodes.end(), second->second.begin(), second->second.end());
    }
  }
  return pairs;
}

}  // namespace

Result<std::vector<Loss>> lose_each(const Scenario& scenario, const std::string& label, bool in_pairs,
                                    const QuestionOptions& options) {
  auto simulation = played_to_the_question(scenario, options);
  Result<NodeGroups> groups = nodes_by_value(simulation->stored(), label);
  if (groups && in_pairs) groups = pairs_of(*groups, label);
  if (!groups) return propagate(groups);
  std::vector<Loss> losses;
  for (const auto& [value, nodes] : *groups) {
    options.on_progress(fmt::format("Losing {} {}", label, value),
                        static_cast<double>(losses.size()) / static_cast<double>(groups->size()));
    if (!simulation) simulation = played_to_the_question(scenario, options);
    losses.push_back(rehearse(*simulation, label, value, nodes));
    simulation.reset();  // So that two are never in memory together.
  }
  return losses;
}

}  // namespace berth
