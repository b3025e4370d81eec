#include "faults/invariants.h"

#include <algorithm>
#include <array>
#include <utility>

#include "control/reconcile/gates.h"
#include "control/reconcile/pending_reasons.h"
#include "control/reconcile/waiting_replicas.h"
#include "control/requests/rebalance_request.h"
#include "model/text.h"

namespace berth::test {
namespace {

/// Adds up what the pods of one machine take, and throws as soon as that is more than it has.
class Load {
 public:
  void add(const PodTemplate& pod, VolumeId volume, const Machine& machine) {
    taken_.add(pod.resources);
    const Resources& capacity = machine.capacity;
    ++pods_;
    require(pods_ <= machine.max_pods, "overcommitted: {} has {} pods", machine.name, pods_);
    for (const Dimension d : kDimensions) {
      require(capacity[d] == kUndeclared || taken_[d] <= capacity[d], "overcommitted: {} on {}", name_of(d),
              machine.name);
    }
    for (const auto& [name, count] : taken_.countable)
      require(count <= capacity.count(name), "overcommitted: {} on {}", name, machine.name);
    for (const Port& port : pod.ports)
      require(port.host == 0 || ports_.insert(port.host).second, "overcommitted: port {} on {}", port.host,
              machine.name);
    require(pod.exclusive.empty() || exclusive_.insert(pod.exclusive).second, "two exclusive pods are on {}",
            machine.name);
    require(volume == 0 || volumes_.insert(volume).second, "a volume on {} has two pods", machine.name);
  }

 private:
  Resources taken_;
  int pods_ = 0;
  std::set<int> ports_;
  std::set<std::string> exclusive_;
  std::set<VolumeId> volumes_;
};

const Pod* find_pod(const Snapshot& snapshot, PodId id) {
  const auto found = snapshot.pods.find(id);
  return found == snapshot.pods.end() ? nullptr : &found->second;
}

bool passes(const Condition& condition, const Labels& labels) {
  const auto label = labels.find(condition.attribute);
  return label == labels.end() ? passes_without_label(condition.op) : (*compile(condition))(label->second);
}

void check_caps(const Snapshot& stored, const Pod& pod, const Rules& rules, const Labels& labels) {
  for (const auto& [label, most] : rules.max_per) {
    require(labels.contains(label), "hard rule: {} is on a node without {}", pod.name(), label);
    int count = 0;
    for (const auto& [id, other] : stored.pods) {
      if (other.deployment != pod.deployment || !other.active()) continue;
      const bool moving_away = other.replaced_by != 0 && stored.pods.at(other.replaced_by).node != other.node;
      if (!moving_away && stored.nodes.at(other.node).machine().all_labels()[label] == labels.at(label)) ++count;
    }
    require(count <= most, "hard rule: {} makes {} per {}", pod.name(), count, label);
  }
}

bool passes_any(const Alternatives& alternatives, const Labels& labels) {
  return std::ranges::any_of(alternatives, [&](const std::vector<Condition>& tests) {
    return std::ranges::all_of(tests, [&](const Condition& test) { return passes(test, labels); });
  });
}

/// No running pod is one that a new pod must keep away from, or one that must keep away from it.
void check_neighbours(const Snapshot& stored, const Pod& pod, const Labels& labels) {
  const Spec& spec = stored.deployments.at(pod.deployment).spec;
  for (const auto& [id, other] : stored.pods) {
    if (id == pod.id || !other.active() || other.replaced_by == pod.id) continue;
    const Spec& theirs = stored.deployments.at(other.deployment).spec;
    Labels there = stored.nodes.at(other.node).machine().all_labels();
    for (const auto& [owner, subject] : {std::pair(&spec, &theirs), std::pair(&theirs, &spec)}) {
      for (const NeighbourRule& rule : owner->rules.neighbours) {
        require(rule.relation != Relation::AwayFrom || !rule.is_required() ||
                    !rule.pods.selects(*subject, owner->project) || there[rule.attribute] != labels.at(rule.attribute),
                "hard rule: {} started beside {}", pod.name(), other.name());
      }
    }
  }
}

void check_relations(const Snapshot& stored, const Pod& pod, const Labels& labels, bool taken_back) {
  const Rules& rules = stored.deployments.at(pod.deployment).spec.rules;
  require(rules.any_of.empty() || passes_any(rules.any_of, labels), "hard rule: {} meets no alternative", pod.name());
  for (const auto& [label, value] : labels) {
    if (!label.starts_with(kTaintLabelPrefix)) continue;
    const Taint taint = taint_in(label, value);
    const bool binds =
        taint.effect == TaintEffect::NoExecute || (taint.effect == TaintEffect::NoSchedule && !taken_back);
    require(!binds || tolerates(rules.tolerations, taint), "hard rule: {} does not tolerate {}", pod.name(), label);
  }
  check_neighbours(stored, pod, labels);
  if (taken_back) return;
  for (const Attachment& attachment : rules.attachments) {
    require(attachment.replica.value_or(pod.replica) != pod.replica || passes_any(attachment.any_of, labels),
            "hard rule: {} is out of reach of {}", pod.name(), attachment.name);
  }
  require(!rules.never_replaced || pod.arriving || (pod.cause != Cause::NodeDead && pod.cause != Cause::Preempted),
          "{} replaces a pod that is never replaced", pod.name());
}

void check_placement(const Snapshot& stored, const Pod& pod, bool taken_back) {
  const Node& node = stored.nodes.at(pod.node);
  const Labels labels = node.machine().all_labels();
  const Rules& rules = stored.deployments.at(pod.deployment).spec.rules;
  require(node.status == NodeStatus::Ready && (taken_back || node.scheduling == Scheduling::Open),
          "hard rule: {} started on a closed node", pod.name());
  if (taken_back && pod.volume != 0) return;
  require(rules.node_pool == "all" || rules.node_pool == labels.at("pool"), "hard rule: {} is outside its pool",
          pod.name());
  require(rules.datacenters.empty() || passes(in_datacenters(rules.datacenters), labels),
          "hard rule: {} is outside its datacenters", pod.name());
  require(!rules.preference_required || rules.node_preference == pod.node, "hard rule: {} is not on its required node",
          pod.name());
  for (const Condition& constraint : rules.constraints)
    require(passes(constraint, labels), "hard rule: {} breaks {}", pod.name(), describe(constraint));
  check_caps(stored, pod, rules, labels);
  check_relations(stored, pod, labels, taken_back);
  for (const auto& [id, volume] : stored.volumes) {
    const bool its_own = volume.deployment == pod.deployment && volume.replica == pod.replica && volume.binds();
    require(!its_own || pod.volume == 0 || pod.replaces != 0 || volume.id == pod.volume,
            "hard rule: {} started without its volume", pod.name());
  }
}

}  // namespace

void check_capacity(const Snapshot& stored) {
  std::map<std::string, Load> loads;
  std::set<std::pair<std::string, int>> holders;
  for (const auto& [id, pod] : stored.pods) {
    if (pod.live())
      loads[pod.node].add(stored.deployments.at(pod.deployment).pod(pod.version), pod.volume,
                          stored.nodes.at(pod.node).reported);
    const bool holds = (pod.pending() || pod.active() || pod.conclusive) && pod.replaces == 0;
    require(!holds || holders.emplace(pod.deployment, pod.replica).second, "replica {} of {} has two pods", pod.replica,
            pod.deployment);
    const Pod* old = find_pod(stored, pod.replaces);
    const Pod* next = find_pod(stored, pod.replaced_by);
    require((pod.replaces == 0 || (old != nullptr && old->replaced_by == id && old->active())) &&
                (pod.replaced_by == 0 || (next != nullptr && next->replaces == id)),
            "the move of {} has lost its other pod", pod.name());
  }
  std::set<std::pair<std::string, int>> bound;
  for (const auto& [id, volume] : stored.volumes) {
    require(!volume.binds() || bound.emplace(volume.deployment, volume.replica).second,
            "replica {} of {} is bound twice", volume.replica, volume.deployment);
  }
}

void check_machines(const Simulation& simulation) {
  for (const Simulation::Host& host : simulation.hosts()) {
    Load load;
    for (const auto& [id, process] : host.agent.processes()) {
      if (process.started) load.add(*process.order.pod, process.order.volume, host.agent.machine());
    }
  }
}

void check_ports(const Simulation& simulation) {
  std::set<std::pair<std::string, int>> listed;
  for (const auto& [id, pod] : simulation.stored().pods) {
    if (!pod.healthy()) continue;
    for (const auto& [port, host] : pod.ports)
      require(listed.emplace(pod.node, host).second, "two pods are listed at port {} of {}", host, pod.node);
  }
}

/// Each service has an address of its own, which it keeps, and each route is one project's.
void check_services(const Snapshot& before, const Snapshot& after) {
  std::set<Ipv4> addresses;
  std::map<std::string, std::string> projects;
  for (const auto& [key, deployment] : after.deployments) {
    const Spec& spec = deployment.spec;
    const bool is_service =
        spec.pod.has_ports() && !deployment.removed && !spec.starts_runs() && deployment.run_of.empty();
    require(deployment.address == 0 ? !is_service : addresses.insert(deployment.address).second,
            "{} has no address of its own", key);
    const Deployment* old = find_in(before.deployments, key);
    if (old != nullptr && old->serial == deployment.serial && old->address != 0)
      require(old->address == deployment.address, "the address of {} has changed", key);
    for (const PublicRoute& route : deployment.removed ? std::vector<PublicRoute>() : spec.routes)
      require(projects.emplace(route.host + route.path, spec.project).first->second == spec.project,
              "two projects have {}", route.host);
  }
}

void check_gpus(const Snapshot& stored) {
  std::map<std::pair<std::string, int>, std::int64_t> taken;
  for (const auto& [id, pod] : stored.pods) {
    if (!pod.live()) continue;
    const Resources& request = stored.deployments.at(pod.deployment).pod(pod.version).resources;
    require(std::ssize(pod.extras->gpus) == (request.gpu_share > 0 ? 1 : request.count("gpu")),
            "{} has the wrong number of GPUs", pod.name());
    for (const int device : pod.extras->gpus) {
      const std::int64_t sum = taken[{pod.node, device}] += request.gpu_share > 0 ? request.gpu_share : kWholeGpu;
      require(sum <= kWholeGpu && device < stored.nodes.at(pod.node).reported.capacity.count("gpu"),
              "overcommitted: GPU {} on {}", device, pod.node);
    }
  }
}

/// No project passes its quota, and no batch its parallelism. A move that is given up may leave a larger old pod.
void check_admission(const Snapshot& before, const Snapshot& after) {
  Usage usage;
  std::map<std::string, int> running;
  std::set<std::string> with_new_pods;
  for (const auto& [id, pod] : after.pods) {
    const Deployment& owner = after.deployments.at(pod.deployment);
    if (pod.active() && pod.replaced_by == 0)
      add_to(usage[owner.spec.project], amounts_of(owner.pod(pod.version).resources));
    if (pod.active() && pod.replaces == 0) ++running[pod.deployment];
    const Pod* was = find_pod(before, id);
    if (pod.active() && !pod.arriving && (was == nullptr || !(was->active() || was->held())))
      with_new_pods.insert(pod.deployment);
  }
  for (const std::string& key : with_new_pods) {
    const Spec& spec = after.deployments.at(key).spec;
    require(spec.parallelism == 0 || running[key] <= spec.parallelism, "{} has passed its parallelism", key);
    const ProjectPolicy* policy = find_in(after.header.config.scheduling.projects, spec.project);
    const Amounts asked = amounts_of(wanted_template(after.deployments.at(key)).resources);
    for (std::size_t i = 0; policy != nullptr && i < kSharedResources.size(); ++i) {
      const std::int64_t* quota = find_in(policy->quota, std::string(kSharedResources[i]));
      require(quota == nullptr || asked[i] == 0 || usage[spec.project][i] <= *quota,
              "{} has passed its project's quota", key);
    }
  }
}

/// A gang has no member that runs while another waits, and lies within one value of its label when it starts.
void check_gangs(const Snapshot& before, const Snapshot& after) {
  std::map<std::string, std::set<bool>> is_pending;
  std::map<std::string, std::set<std::string>> values;
  for (const auto& [id, pod] : after.pods) {
    const std::optional<Gang>& gang = wanted_template(after.deployments.at(pod.deployment)).gang;
    if (!gang || (!pod.active() && !pod.pending())) continue;
    is_pending[pod.deployment].insert(pod.pending());
    require(is_pending[pod.deployment].size() == 1, "the gang {} runs in part", pod.deployment);
    const Pod* was = find_pod(before, id);
    if (!pod.active() || gang->within.empty() || (was != nullptr && was->active())) continue;
    values[pod.deployment].insert(after.nodes.at(pod.node).machine().all_labels()[gang->within]);
    require(values[pod.deployment].size() == 1, "the gang {} is not within one {}", pod.deployment, gang->within);
  }
}

void check_placements(const Snapshot& before, const Snapshot& after) {
  for (const auto& [id, pod] : after.pods) {
    const Pod* was = find_pod(before, id);
    if (pod.active() && (was == nullptr || !was->active()))
      check_placement(after, pod, was != nullptr && was->finished());
  }
}

void check_budgets(const Snapshot& before, const Snapshot& after) {
  for (const auto& [key, deployment] : after.deployments) {
    int surging = 0;
    int canaries = 0;
    int stopped_first = 0;
    int live = 0;
    int holders = 0;
    bool started_one = false;
    bool stopped_one = false;
    // A forced drain, an eviction or a dead node takes pods whatever the budget.
    bool lost_one = false;
    for (const auto& [id, pod] : after.pods) {
      if (pod.deployment != key) continue;
      const Pod* was = find_pod(before, id);
      live += pod.live() && !pod.canary ? 1 : 0;
      holders += (pod.pending() || pod.active() || pod.conclusive) && pod.replaces == 0 ? 1 : 0;
      surging += pod.replaces != 0 && pod.active() && !pod.canary ? 1 : 0;
      canaries += pod.canary && pod.active() ? 1 : 0;
      started_one = started_one || (pod.arriving && !pod.canary && pod.active() && (was == nullptr || !was->active()));
      if (pod.arriving && pod.replaces == 0) ++stopped_first;
      if (pod.active() || was == nullptr || !was->active()) continue;
      lost_one = lost_one || pod.evicted || pod.finished() || pod.reason.starts_with("the drain") ||
                 pod.reason == "its node is drained";
      stopped_one = stopped_one || pod.reason.starts_with("it makes way");
      if (!pod.reason.ends_with("has taken its place")) continue;
      const auto successor = std::ranges::find_if(
          after.pods, [&, &old = pod](const auto& other) { return old.reason.starts_with(other.second.name()); });
      const Pod* next = successor == after.pods.end() ? nullptr : find_pod(before, successor->first);
      const auto is_confirmed = [](const Pod& arrived) { return arrived.healthy() && !arrived.unconfirmed; };
      // One that became healthy and was told to stop within this commit still has the time at which it did.
      const bool was_healthy_in_between =
          next != nullptr && successor->second.state == PodState::Stopping && successor->second.healthy_since;
      require(next == nullptr || was_healthy_in_between || is_confirmed(*next) || is_confirmed(successor->second),
              "budget: {} was stopped before its new pod was healthy", pod.name());
    }
    const UpdatePolicy& policy = deployment.spec.update;
    require(canaries <= policy.canary, "budget: {} has {} canaries", key, canaries);
    const int most_extra = std::max(policy.max_surge, policy.canary);  // Promoted canaries go on as ordinary moves.
    require(!started_one || surging <= most_extra, "budget: {} has {} pods surging", key, surging);
    require(!started_one || lost_one || live <= holders + most_extra, "budget: {} has {} live pods for {} replicas",
            key, live, holders);
    require(!stopped_one || lost_one ||
                stopped_first <= std::max({1, policy.max_unavailable, policy.max_disrupted.value_or(0)}),
            "budget: {} has stopped {} pods ahead of their replacements", key, stopped_first);
  }
}

namespace {

void check_steady_pods(const Cluster& cluster, const DeploymentEntry& entry) {
  DeploymentEntry expected;
  SteadyPods::Index index;
  for (const Pod* pod : cluster.pods(entry.pods)) {
    if (is_steady(*pod)) {
      ++expected.steady.by_version[pod->version];
      index.set(*pod, cluster.node(pod->node).id, true);
    } else if (is_in_backlog(*pod)) {
      expected.backlog.set(*pod, true);
    } else {
      expected.unsteady.insert(pod->id);
    }
  }
  const SteadyPods::Index* kept = entry.steady.index.get();
  require(entry.unsteady == expected.unsteady && entry.steady.by_version == expected.steady.by_version &&
              entry.backlog == expected.backlog && (kept == nullptr || *kept == index),
          "memory: the steady pods or the backlog of {} are miscounted", entry.record.spec.key());
}

}  // namespace

void check_memory(Cluster& cluster, const Snapshot& stored) {
  require(cluster.header() == stored.header, "memory: the header is not what is stored");
  require(cluster.volumes() == stored.volumes, "memory: the volumes are not what is stored");
  require(
      cluster.tables().nodes.size() == stored.nodes.size() && cluster.deployments().size() == stored.deployments.size(),
      "memory: records are missing or extra");
  std::size_t pods = 0;
  for (const auto& [key, entry] : cluster.deployments()) {
    require(stored.deployments.contains(key) && entry.record == stored.deployments.at(key),
            "memory: {} is not what is stored", key);
    pods += entry.pods.size();
    check_steady_pods(cluster, entry);
  }
  require(pods == stored.pods.size(), "memory: pods are missing or extra");
  std::map<std::string, Resources> reserved;
  for (const auto& [id, pod] : stored.pods) {
    require(cluster.find_pod(id) != nullptr && cluster.pod(id) == pod, "memory: a pod of {} is not what is stored",
            pod.deployment);
    if (pod.live() || pod.held())
      reserved[pod.node].add(stored.deployments.at(pod.deployment).pod(pod.version).resources);
  }
  for (const auto& [name, node] : stored.nodes) {
    require(cluster.find_node(name) != nullptr && cluster.node(name).record == node, "memory: {} is not what is stored",
            name);
    require(cluster.occupancy(cluster.node(name)).reserved == reserved[name],
            "memory: what is reserved on {} is not the sum of its pods", name);
  }
}

void check_settled(Simulation& simulation) {
  const Snapshot& stored = simulation.stored();
  Cluster& cluster = simulation.final_cluster();
  const auto has_crashing_version = [&](const std::string& key) {
    const Deployment& deployment = stored.deployments.at(key);
    return std::ranges::any_of(deployment.templates, [&](const auto& version) {
      return simulation.world().crashes_after(key, version.first).has_value();
    });
  };
  // A program that crashes for ever keeps its own deployment moving, and any whose room it takes and gives back.
  const bool crashing =
      std::ranges::any_of(stored.pods,
                          [&](const auto& entry) {
                            return (entry.second.active() &&
                                    simulation.world().crashes_after(entry.second.deployment, entry.second.version)) ||
                                   (entry.second.crashes.total > 0 &&
                                    entry.second.since > simulation.world().now() - 1h &&
                                    has_crashing_version(entry.second.deployment));
                          }) ||
      std::ranges::any_of(stored.deployments, [&](const auto& entry) {
        return entry.second.wants_pods() &&
               simulation.world().crashes_after(entry.first, entry.second.version_to_run()).has_value();
      });
  if (!crashing && !simulation.events().empty()) {
    const Event& last = simulation.events().back();
    require(last.at < simulation.world().now() - 1h, "not still: {} {} {}", name_of(last.type), last.pod, last.message);
  }

  std::map<std::string, int> holders;
  std::map<std::string, int> pending;
  for (const auto& [id, pod] : stored.pods) {
    if (pod.pending()) ++pending[pod.deployment];
    if ((pod.pending() || pod.active() || pod.conclusive) && pod.replaces == 0) ++holders[pod.deployment];
    if (crashing) continue;
    const bool held = pod.canary || is_held_entirely(stored.deployments.at(pod.deployment));
    require(pod.state != PodState::Stopping && (!pod.arriving || held) && !(pod.wants_restart && pod.active()),
            "not settled: {} is still {}", pod.name(), pod.arriving ? "arriving" : "stopping");
    if (pod.active()) {
      const auto& processes = simulation.find_host(pod.node)->agent.processes();
      require(pod.healthy() && processes.contains(id) && processes.at(id).healthy, "not settled: {} does not run",
              pod.name());
    } else if (pod.pending()) {
      const Shortage why = PendingReasons(cluster, cluster.deployment(pod.deployment)).of(pod);
      const bool explained =
          !why.message.starts_with("waits") &&
          (why.message.starts_with("0 of") || why.message.find("for the next, 0 of") != std::string::npos ||
           why.message.find(" nodes fit") == std::string::npos);
      require(explained, "not settled: {} is pending: {}", pod.name(), why.message);
    }
  }
  for (const auto& [key, deployment] : stored.deployments) {
    require(!deployment.removed, "not settled: {} is still being removed", key);
    const bool counted =
        deployment.wants_pods() && !is_held_entirely(deployment) && deployment.spec.kind != Kind::System;
    const bool scaled_down_batch = deployment.spec.kind == Kind::Batch && holders[key] > deployment.spec.replicas;
    const bool rest_wait =
        holders[key] < deployment.spec.replicas && std::cmp_greater_equal(pending[key], kMostWaitingPods);
    const bool failed_gang =
        deployment.spec.pod.gang && std::ranges::any_of(stored.pods, [&, &key = key](const auto& pod) {
          return pod.second.deployment == key && pod.second.conclusive && pod.second.state == PodState::Failed;
        });
    require(!counted || failed_gang || scaled_down_batch || rest_wait || holders[key] == deployment.spec.replicas,
            "not settled: {} has {} replicas", key, holders[key]);
  }
  for (const Simulation::Host& host : simulation.hosts()) {
    for (const auto& [id, process] : host.agent.processes()) {
      const Pod* pod = find_pod(stored, id);
      require(!host.linked || crashing || (pod != nullptr && pod->active()), "not settled: {} runs unrecorded",
              process.order.name);
    }
  }
}

void check_second_rebalance(Simulation& simulation) {
  const std::size_t first_event = simulation.events().size();
  simulation.perform({.verb = Verb::Rebalance});
  if (simulation.events().size() == first_event) return;
  simulation.run_until(simulation.world().now().time_since_epoch() + 20min);
  // Anything but those moves, such as a pending pod that takes the freed room, may leave more to do.
  const auto is_part_of_it = [](const Event& event) {
    return event.type == EventType::Rebalance || event.type == EventType::PodHealthy ||
           event.type == EventType::PodStopping || event.type == EventType::MoveGivenUp ||
           event.cause == Cause::Rebalance;
  };
  const auto events = std::span(simulation.events()).subspan(first_event);
  if (!std::ranges::all_of(events, is_part_of_it) ||
      std::ranges::count(events, EventType::PodCrashed, &Event::type) > 0)
    return;
  const auto again = rebalance(simulation.final_cluster(), "");
  if (again->moves.empty()) return;
  // One rebalance moves a pod once, so a pod may have a better place that only its own leaving has opened up. And the
  // search for nodes to empty is greedy, so it may find another once the room that the first one left is really free.
  const PlannedMove& move = again->moves.front();
  const auto takes_freed_room = [&](const PlannedMove& other) {
    return std::ranges::any_of(
        events, [&](const Event& event) { return event.type == EventType::Rebalance && event.node == other.to; });
  };
  const auto has_just_moved = [&](const PlannedMove& other) {
    return std::ranges::count(events, other.pod, &Event::pod) > 0;
  };
  // A node is emptied of all its pods or of none.
  const auto needs_first_pass = [&](const PlannedMove& other) {
    return takes_freed_room(other) || (other.from == move.from && has_just_moved(other));
  };
  const bool empties_another =
      move.reason.ends_with("can be emptied") && std::ranges::any_of(again->moves, needs_first_pass);
  require(empties_another || has_just_moved(move), "not balanced: a second rebalance moves {} to {}: {}", move.pod,
          move.to, move.reason);
}

void Invariants::check_autoscaling(Simulation& simulation, const Notifications& notifications) {
  Time steady_since;
  for (const Remark& remark : simulation.remarks()) {
    if (remark.message == "the server is back") steady_since = remark.at;
  }
  for (const Event& event : notifications.events) {
    if (event.type != EventType::DeploymentScaled) continue;
    const Time last = std::max(steady_since, std::exchange(scaled_at_[event.deployment], event.at));
    if (event.message.find("would have been enough") == std::string::npos) continue;
    const Spec& spec = before_->deployments.at(event.deployment).spec;
    require(event.at - last >= spec.autoscale->down_after, "flapping: {} shrank after only {}", event.deployment,
            spell(event.at - last));
  }
  for (const auto& [key, deployment] : simulation.stored().deployments) {
    const Spec& spec = deployment.spec;
    require(!spec.autoscale || (spec.replicas >= spec.autoscale->min && spec.replicas <= spec.autoscale->max),
            "{} has {} replicas, outside the bounds of its autoscale", key, spec.replicas);
  }
}

void Invariants::on_commit(Simulation& simulation, const Notifications& notifications) {
  const Snapshot& stored = simulation.stored();
  const Time time = simulation.world().now();
  commits_at_ = {time, commits_at_.first == time ? commits_at_.second + 1 : 1};
  require(commits_at_.second < 1000, "the server and its agents go round in a circle, in {} commits",
          commits_at_.second);
  check_memory(*simulation.cluster(), stored);
  check_capacity(stored);
  check_ports(simulation);
  if (before_) {
    check_placements(*before_, stored);
    check_budgets(*before_, stored);
    check_services(*before_, stored);
    check_gpus(stored);
    check_admission(*before_, stored);
    check_gangs(*before_, stored);
    check_autoscaling(simulation, notifications);
    for (const auto& [id, pod] : before_->pods) {
      if (pod.state != PodState::Succeeded || !pod.conclusive || !stored.deployments.contains(pod.deployment)) continue;
      const Deployment& now = stored.deployments.at(pod.deployment);
      const Spec& then = before_->deployments.at(pod.deployment).spec;
      const bool same_job = then.kind == Kind::Batch && !then.pod.gang && !now.removed && now.version == pod.version;
      require(!same_job || (find_pod(stored, id) != nullptr && stored.pods.at(id).conclusive),
              "lost: the success of {}", pod.name());
    }
  }
  before_ = stored;
}

void Invariants::before_request(Simulation& simulation, const Action& action) {
  constexpr std::array kHaveDryRuns{Verb::Deploy, Verb::Scale, Verb::Drain, Verb::Migrate, Verb::Rebalance};
  prediction_.reset();
  if (std::ranges::count(kHaveDryRuns, action.verb) > 0) prediction_.emplace(simulation, action);
}

void Invariants::on_acknowledged(Simulation& simulation, const Action& action) {
  if (prediction_) prediction_->check_against_real(simulation);
  for (const Spec& spec : action.specs)
    deployments_[spec.key()] = {spec.autoscale ? std::nullopt : std::optional(spec.replicas), false, false, spec.rules};
  if (action.verb == Verb::Scale) deployments_[action.deployment].replicas = action.number;
  if (action.verb == Verb::Stop || action.verb == Verb::Start)
    deployments_[action.deployment].stopped = action.verb == Verb::Stop;
  if (action.verb == Verb::Remove) deployments_[action.deployment] = {.removed = true};
  for (const std::string& node : action.nodes) {
    if (action.verb == Verb::Cordon || action.verb == Verb::Drain || action.verb == Verb::Uncordon)
      open_[node] = action.verb == Verb::Uncordon;
    if (action.verb == Verb::RemoveNode) open_.erase(node);
  }
  // A node that was removed may join again as a new one, without its cordon.
  std::erase_if(open_, [&](const auto& node) {
    return !simulation.stored().nodes.contains(node.first) || simulation.stored().nodes.at(node.first).leaving;
  });
  check_acknowledged(simulation.stored());
}

void Invariants::check_acknowledged(const Snapshot& stored) const {
  for (const auto& [key, acknowledged] : deployments_) {
    const auto found = stored.deployments.find(key);
    const bool exists = found != stored.deployments.end() && !found->second.removed;
    require(exists != acknowledged.removed, "lost: {} should {}exist", key, acknowledged.removed ? "not " : "");
    if (!exists) continue;
    const Deployment& deployment = found->second;
    require(acknowledged.replicas.value_or(deployment.spec.replicas) == deployment.spec.replicas,
            "lost: the replicas of {}", key);
    require(acknowledged.stopped.value_or(deployment.stopped) == deployment.stopped, "lost: the stop or start of {}",
            key);
    require(acknowledged.rules.value_or(deployment.spec.rules) == deployment.spec.rules, "lost: the rules of {}", key);
  }
  for (const auto& [name, open] : open_) {
    require(stored.nodes.contains(name) && (stored.nodes.at(name).scheduling == Scheduling::Open) == open,
            "lost: the cordon or uncordon of {}", name);
  }
}

}  // namespace berth::test
