#include "control/requests/deployment_requests.h"

#include "control/autoscale/autoscaler.h"
#include "control/nodes/volumes.h"
#include "control/reconcile/gates.h"
#include "control/reconcile/pending_reasons.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/restarts.h"
#include "control/reconcile/rollout.h"
#include "control/reconcile/roster.h"
#include "control/reconcile/service_addresses.h"
#include "control/requests/lookup.h"
#include "control/requests/summary.h"
#include "control/settle.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

Result<> check_replica_limit(const Cluster& cluster, const std::string& key, int added) {
  if (cluster.tables().deployments.total_replicas() + added <= limits::kReplicas) return {};
  return fail(ErrorCode::Conflict, "{} would take the cluster past its limit of 10,000,000 replicas", short_key(key));
}

/// Fails where a replica is left pending although a required node, or `all_or_nothing`, demands that all are placed.
Result<> check_placed(Cluster& cluster, const std::string& key, bool changed, bool all_or_nothing) {
  const DeploymentEntry& entry = cluster.deployment(key);
  const bool required = changed && cluster.mode().rules_of(entry.record.spec).preference_required;
  if (!required && !all_or_nothing) return {};
  const Roster roster(cluster, entry);

  if (const auto first = std::ranges::find_if(roster.holders, &Pod::homeless); first != roster.holders.end()) {
    return fail(
        ErrorCode::Conflict, "{}: {} would be left pending, so nothing was changed: {}", short_key(key),
        counted(std::ranges::count_if(roster.holders, &Pod::homeless) + entry.status.replicas_without_pod, "replica"),
        PendingReasons(cluster, entry).of(**first).message);
  }
  if (changed && !entry.status.blocked.empty())
    return fail(ErrorCode::Conflict, "{}: nothing was changed, because {}", short_key(key), entry.status.blocked);
  return {};
}

/// Fails where one of the specs, which are already declared, comes `after` itself by way of others.
Result<> check_no_cycle(const Cluster& cluster, std::span<const Spec> specs) {
  struct Step {
    const Spec* spec;
    std::size_t next = 0;
  };
  std::map<const Spec*, bool> on_path;
  for (const Spec& start : specs) {
    if (start.after.empty()) continue;
    std::vector<Step> path{{&cluster.deployment(start.key()).record.spec}};
    if (!on_path.try_emplace(path.back().spec, true).second) continue;
    while (!path.empty()) {
      const Spec& spec = *path.back().spec;
      if (path.back().next == spec.after.size()) {
        on_path[&spec] = false;
        path.pop_back();
        continue;
      }
      const DeploymentEntry* other = cluster.find_deployment(spec.project + '/' + spec.after[path.back().next++]);
      if (other == nullptr || other->record.removed) continue;
      const auto [seen, is_new] = on_path.try_emplace(&other->record.spec, true);
      if (is_new) {
        path.push_back({&other->record.spec});
      } else if (seen->second) {
        return invalid("{}: after: it would wait for {}, which waits for it in turn", short_key(spec.key()),
                       other->record.spec.name);
      }
    }
  }
  return {};
}

Result<> check_routes_are_free(const Cluster& cluster, const Spec& spec) {
  for (const PublicRoute& route : spec.routes) {
    const auto* claimants = find_in(cluster.tables().deployments.routes(), std::pair(route.host, route.path));
    if (claimants == nullptr || project_in(*claimants->begin()) == spec.project) continue;
    return fail(ErrorCode::Conflict, "{}: routes: {}{} belongs to the project {}, for {}", short_key(spec.key()),
                route.host, route.path, project_in(*claimants->begin()), name_in(*claimants->begin()));
  }
  return {};
}

/// For a spec that is already declared.
Result<> give_address(Cluster& cluster, const Spec& spec) {
  if (ensure_address(cluster, cluster.deployment(spec.key()).record)) return {};
  return fail(ErrorCode::Conflict, "{}: every address of {} is taken; widen network.service_range",
              short_key(spec.key()), cluster.config().network.service_range().spell());
}

/// Runs the request, and takes it back if it fails.
template <class Request>
auto atomically(Cluster& cluster, Request request) {
  settle(cluster);
  const Cluster::Savepoint before = cluster.savepoint();
  auto result = request();
  if (!result) cluster.roll_back(before);
  return result;
}

/// Where pods that were found after a restore run just what is now deployed, their version becomes the present one.
void keep_recovered_pods(Deployment& record) {
  const auto same =
      std::ranges::find_if(record.templates, [&](const auto& known) { return *known.second == record.spec.pod; });
  if (auto author = record.authors.extract(record.version)) record.authors[same->first] = author.mapped();
  record.version = same->first;
}

Result<> check_arguments(const Parameters& taken, const RunArguments& given) {
  for (const auto& [name, value] : given.parameters) {
    if (std::ranges::count(taken.required, name) == 0 && !taken.optional.contains(name))
      return invalid("it has no parameter {}", quote(name));
  }
  for (const std::string& name : taken.required) {
    if (!given.parameters.contains(name)) return invalid("it needs the parameter {}", name);
  }
  if (given.payload && taken.payload.empty()) return invalid("it takes no payload");
  return !given.payload && taken.payload_required ? invalid("it needs a payload") : Result<>();
}

void note_change(Cluster& cluster, const Deployment& before, const Deployment& after) {
  if (after.version != before.version) {
    cluster.note(EventType::UpdateStarted, after,
                 fmt::format("version {} replaces version {}", after.version, before.version));
  }
  if (after.spec.replicas != before.spec.replicas) {
    cluster.note(EventType::DeploymentScaled, after,
                 fmt::format("from {} to {}", before.spec.replicas, counted(after.spec.replicas, "replica")));
  }
  if (after.spec.rules != before.spec.rules || after.spec.priority != before.spec.priority ||
      after.spec.update != before.spec.update) {
    cluster.note(EventType::DeploymentChanged, after,
                 after.spec.rules != before.spec.rules
                     ? "its rules changed; only pods that a hard rule now forbids are moved"
                     : fmt::format("its {} changed",
                                   after.spec.priority != before.spec.priority ? "priority" : "update policy"));
  }
  if (std::tie(after.spec.uses, after.spec.aliases, after.spec.routes) !=
      std::tie(before.spec.uses, before.spec.aliases, before.spec.routes))
    cluster.note(EventType::DeploymentChanged, after,
                 "its uses, aliases or routes changed; no pod is restarted for that");
  if (std::tie(after.spec.after, after.spec.services, after.spec.runs, after.spec.parallelism) !=
      std::tie(before.spec.after, before.spec.services, before.spec.runs, before.spec.parallelism))
    cluster.note(EventType::DeploymentChanged, after,
                 "its schedule, parameters, parallelism, services or after changed");
  if (after.spec.autoscale != before.spec.autoscale)
    cluster.note(EventType::DeploymentChanged, after, after.spec.autoscale ? "autoscale is set" : "autoscale is off");
  if (before.stopped) cluster.note(EventType::DeploymentStarted, after, "started");
}

}  // namespace

Result<Effect> declare(Cluster& cluster, const Spec& given) {
  const Spec spec = with_present_count(cluster, given);
  const DeploymentEntry* entry = cluster.find_deployment(spec.key());
  const bool exists = entry != nullptr && !entry->record.removed;
  if (exists && entry->record.spec == spec && !entry->record.stopped && !entry->record.recovered)
    return Effect::Unchanged;
  if (exists && entry->record.spec.kind != spec.kind) {
    return fail(ErrorCode::Conflict, "{} is a {} deployment, and its kind cannot change; remove it first",
                short_key(spec.key()), name_of(entry->record.spec.kind));
  }
  if (exists && entry->record.spec.starts_runs() != spec.starts_runs()) {
    return fail(ErrorCode::Conflict, "{} cannot gain or lose both its schedule and its parameters; remove it first",
                short_key(spec.key()));
  }
  if (const auto free = check_routes_are_free(cluster, spec); !free) return propagate(free);
  const int added = spec.replicas - (exists ? entry->record.spec.replicas : 0);
  if (const auto within = check_replica_limit(cluster, spec.key(), added); !within) return propagate(within);

  // A removed deployment keeps its record until its pods have stopped. It is reused, since they need their templates.
  Deployment record = entry != nullptr ? entry->record : Deployment{.serial = cluster.next_serial()};
  const bool new_version = !exists || record.spec.pod != spec.pod;
  // Runs that a stop, or another schedule, has passed over are not made up.
  const RunPolicy& runs = record.spec.runs;
  if (!exists || record.stopped ||
      std::tie(runs.schedule, runs.time_zone) != std::tie(spec.runs.schedule, spec.runs.time_zone))
    record.scheduled_until.reset();
  record.spec = spec;
  if (!exists) record.run_of.clear();
  if (!exists) record.authors.clear();
  if (cluster.requester().is_held_to_project) record.from_project_token = true;
  if (new_version) add_version(cluster, record, spec.pod);
  if (new_version) record.gate = first_gate(spec);
  if (new_version && record.recovered) keep_recovered_pods(record);
  if (!exists) record.completed.clear();
  record.stopped = record.removed = record.recovered = false;
  if (exists) {
    note_change(cluster, entry->record, record);
  } else {
    cluster.note(EventType::DeploymentCreated, record,
                 spec.kind == Kind::System ? "created, for every eligible node"
                                           : "created, with " + counted(spec.replicas, "replica"));
  }
  cluster.put(std::move(record));
  return !exists ? Effect::Created : new_version ? Effect::Updated : Effect::Changed;
}

Result<std::vector<Effect>> deploy(Cluster& cluster, std::span<const Spec> specs, bool all_or_nothing) {
  return atomically(cluster, [&]() -> Result<std::vector<Effect>> {
    std::vector<Effect> effects;
    for (const Spec& spec : specs) {
      const auto effect = declare(cluster, spec);
      if (!effect) return propagate(effect);
      effects.push_back(*effect);
    }
    if (const auto acyclic = check_no_cycle(cluster, specs); !acyclic) return propagate(acyclic);
    for (const Spec& spec : specs) {
      if (const auto given = give_address(cluster, spec); !given) return propagate(given);
    }
    settle(cluster);
    for (std::size_t i = 0; i < specs.size(); ++i) {
      const auto placed = check_placed(cluster, specs[i].key(), effects[i] != Effect::Unchanged, all_or_nothing);
      if (!placed) return propagate(placed);
    }
    return effects;
  });
}

Result<> scale(Cluster& cluster, const Deployment& deployment, int replicas) {
  const std::string key = deployment.spec.key();
  if (deployment.spec.kind == Kind::System) {
    return fail(ErrorCode::Conflict, "{} is a system deployment, which has one pod on every eligible node",
                short_key(key));
  }
  if (const auto& policy = deployment.spec.autoscale) {
    return fail(ErrorCode::Conflict,
                "{} has autoscale, which keeps it between {} and {} replicas; deploy it with another min or max, or "
                "without autoscale",
                short_key(key), policy->min, policy->max);
  }
  if (deployment.spec.pod.gang && replicas > kLargestGang)
    return invalid("{} is a gang, which has at most 1,000 replicas", short_key(key));
  const int before = deployment.spec.replicas;
  if (replicas == before) return {};
  if (auto within = check_replica_limit(cluster, key, replicas - before); !within) return within;
  return atomically(cluster, [&] {
    cluster.edit(deployment, [&](Deployment& record) { record.spec.replicas = replicas; });
    cluster.note(EventType::DeploymentScaled, deployment,
                 fmt::format("from {} to {}", before, counted(replicas, "replica")));
    settle(cluster);
    return check_placed(cluster, key, replicas > before, false);
  });
}

Result<> start(Cluster& cluster, const Deployment& deployment) {
  const std::string key = deployment.spec.key();
  if (const int failed = deployment.stopped ? 0 : progress_of(cluster, cluster.deployment(key)).failed; failed > 0) {
    return fail(ErrorCode::Conflict,
                "{0} is not stopped: {1} failed for good. `berth retry {0}` runs those again, and `berth restart {0}` "
                "every replica",
                short_key(key), counted(failed, "replica"));
  }
  const Spec spec = deployment.spec;
  return deploy(cluster, {&spec, 1}).map([](const auto& /*effects*/) {});
}

Result<> stop(Cluster& cluster, const Deployment& deployment) {
  if (deployment.stopped) return {};
  cluster.edit(deployment, [](Deployment& record) {
    record.stopped = true;
    record.stalled_since.reset();
  });
  cluster.note(EventType::DeploymentStopped, deployment, "stopped");
  settle(cluster);
  return {};
}

Result<> restart(Cluster& cluster, const Deployment& deployment) {
  if (deployment.stopped)
    return fail(ErrorCode::Conflict, "{} is stopped; start it first", short_key(deployment.spec.key()));
  cluster.edit(deployment, [&](Deployment& record) {
    // A failed update that is tried again is held back as it was the first time.
    if (record.rollout == Rollout::Failed) record.gate = first_gate(record.spec);
    add_version(cluster, record, PodTemplate(record.spec.pod));
  });
  cluster.note(EventType::UpdateStarted, deployment, fmt::format("restarting, as version {}", deployment.version));
  return {};
}

Result<> retry(Cluster& cluster, const Deployment& deployment) {
  const std::string key = deployment.spec.key();
  if (deployment.stopped) return fail(ErrorCode::Conflict, "{} is stopped; start it first", short_key(key));
  std::vector<const Pod*> failed = Roster(cluster, cluster.deployment(key)).holders;
  std::erase_if(failed, [](const Pod* pod) { return pod->state != PodState::Failed; });
  if (failed.empty()) return fail(ErrorCode::Conflict, "{} has no replica that has failed", short_key(key));
  for (const Pod* pod : failed) {
    Pod next = new_pod(cluster, deployment, pod->replica, Cause::Deploy);
    next.home = pod->home;
    cluster.put(std::move(next));
    stop_pod(cluster, *pod, "");
  }
  cluster.note(EventType::DeploymentChanged, deployment,
               fmt::format("running {} that failed again", counted(std::ssize(failed), "replica")));
  settle(cluster);
  return {};
}

Result<> promote(Cluster& cluster, const Deployment& deployment) {
  const std::string key = deployment.spec.key();
  if (deployment.gate != Gate::Canaries)
    return fail(ErrorCode::Conflict, "{} has no version that waits to be promoted", short_key(key));
  const DeploymentEntry& entry = cluster.deployment(key);
  for (const Pod* pod : Roster(cluster, entry).incoming) {
    if (pod->canary && !pod->healthy())
      return fail(ErrorCode::Conflict, "the canary {} is not healthy; wait for it, or `berth rollback {}`", pod->name(),
                  short_key(key));
  }
  promote_canaries(cluster, entry, "as asked");
  settle(cluster);
  return {};
}

Result<> restart_pod(Cluster& cluster, const Pod& pod) {
  if (pod.state != PodState::Running)
    return fail(ErrorCode::Conflict, "{} is {}, and so has no program to restart", pod.name(), name_of(pod.state));
  ask_to_restart(cluster, pod, "as asked");
  return {};
}

Result<std::string> run_now(Cluster& cluster, const Deployment& deployment, const RunArguments& arguments) {
  const std::string name(short_key(deployment.spec.key()));
  if (!deployment.spec.starts_runs())
    return fail(ErrorCode::Conflict, "{0} has no schedule or parameters; `berth restart {0}` runs a batch again", name);
  if (deployment.stopped) return fail(ErrorCode::Conflict, "{} is stopped; start it first", name);
  settle(cluster);
  if (is_held_entirely(deployment))
    return fail(ErrorCode::Conflict, "{}: {}", name, cluster.status_of(deployment.spec.key()).waits_for);
  return check_arguments(deployment.spec.runs.parameters.value_or(Parameters()), arguments)
      .and_then([&] { return start_run(cluster, deployment, arguments, "as asked"); })
      .map([&](std::string key) {
        settle(cluster);
        return key;
      });
}

Result<std::string> remove(Cluster& cluster, const std::string& name, bool volumes, std::string_view project) {
  const auto entry = require_deployment(cluster, name, project);
  if (!entry) {
    if (!volumes || entry.error().code != ErrorCode::NotFound) return propagate(entry);
    return require_volume_owner(cluster, name, project).map([&](const std::string& key) {
      delete_volumes(cluster, key);
      return key;
    });
  }
  const Deployment& deployment = (*entry)->record;
  const std::string key = deployment.spec.key();
  cluster.edit(deployment, [](Deployment& record) { record.removed = true; });
  cluster.note(EventType::DeploymentRemoved, deployment, volumes ? "removed, with its volumes" : "removed");
  settle(cluster);
  if (volumes) delete_volumes(cluster, key);
  return key;
}

}  // namespace berth
