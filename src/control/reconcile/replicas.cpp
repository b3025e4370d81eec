#include "control/reconcile/replicas.h"

#include <algorithm>
#include <ranges>

#include "control/reconcile/hard_rules.h"
#include "control/reconcile/placement_view.h"
#include "control/reconcile/pods.h"
#include "control/reconcile/roster.h"
#include "model/restart.h"
#include "placement/leaving.h"

namespace berth {
namespace {

constexpr std::size_t kFinishedPodsKept = 20;
constexpr Duration kFinishedPodsKeptFor = 1h;

/// Hands out the lowest replica numbers that no holder has.
class FreeNumbers {
 public:
  explicit FreeNumbers(const Roster& roster) {
    for (const Pod* pod : roster.holders) taken_.push_back(pod->replica);
  }
  int next() {
    for (; passed_ < taken_.size() && taken_[passed_] <= next_; ++passed_) next_ = taken_[passed_] + 1;
    return next_++;
  }

 private:
  std::vector<int> taken_;
  std::size_t passed_ = 0;
  int next_ = 0;
};

void stop_everything(Pass& pass) {
  const Deployment& deployment = pass.deployment();
  for (const auto roster = pass.roster(); const Pod* pod : roster->holders) {
    // What a batch replica has done stays done through a stop and a start.
    if (pod->conclusive && pass.spec().kind == Kind::Batch && !deployment.removed) continue;
    stop_replica(pass.cluster, *pod, deployment.removed ? "the deployment was removed" : "the deployment was stopped");
  }
}

/// Brings to the version to run the pods that no move will: those that are pending or conclusive, and batch pods.
void renew_idle_pods(Pass& pass) {
  Cluster& cluster = pass.cluster;
  const int version = pass.deployment().version_to_run();
  for (const auto roster = pass.roster(); const Pod* pod : roster->holders) {
    if (pod->version == version) continue;
    if (pod->pending()) {
      cluster.edit(*pod, [&](Pod& renewed) {
        renewed.version = version;
        renewed.node.clear();
        renewed.inherited = {};
        renewed.arriving = false;
      });
    } else if (pass.spec().kind == Kind::Batch || (pod->conclusive && pass.deployment().rollout != Rollout::Failed)) {
      cluster.put(successor_of(cluster, *pod, Cause::Update));
      stop_replica(cluster, *pod, fmt::format("version {} takes its place", version));
    }
  }
}

/// Takes up to `count` of the pods, those whose place ranks worst first.
void shed_by_rank(Pass& pass, const std::vector<const Pod*>& pods, std::size_t& count) {
  if (count == 0 || pods.empty()) return;
  std::vector<const Pod*> leaving = pods;
  if (count < pods.size()) {
    std::vector<Tenant> tenants;
    tenants.reserve(pods.size());
    for (const Pod* pod : pods)
      tenants.push_back({pass.cluster.node(pod->node).id, pod->replica, &pass.cluster.template_of(*pod)});
    PlacementView view(pass.cluster, pass.entry, PlacementView::HoldersOnly{});
    leaving.clear();
    for (const std::size_t index : choose_leavers(view.ranking(), tenants, count)) leaving.push_back(pods[index]);
  }
  for (const Pod* pod : leaving) stop_replica(pass.cluster, *pod, "scaled down");
  count -= leaving.size();
}

void scale_down(Pass& pass, const Roster& roster, std::size_t count) {
  const bool highest_first = pass.spec().pod.binds() || pass.cluster.single();
  std::vector<const Pod*> idle;
  std::vector<const Pod*> unhealthy;
  std::vector<const Pod*> healthy;
  for (const Pod* pod : roster.holders | std::views::reverse) {
    // Were a success forgotten, scaling up would run its replica again.
    if (pod->state == PodState::Succeeded && pass.spec().kind == Kind::Batch) continue;
    (pass.spec().pod.binds() || !pod->active() ? idle : pod->healthy() ? healthy : unhealthy).push_back(pod);
  }
  if (!pass.spec().pod.binds()) std::ranges::stable_partition(idle, &Pod::pending);
  if (highest_first) {
    idle.insert(idle.end(), unhealthy.begin(), unhealthy.end());
    idle.insert(idle.end(), healthy.begin(), healthy.end());
  }
  for (std::size_t i = 0; i < idle.size() && count > 0; ++i, --count)
    stop_replica(pass.cluster, *idle[i], "scaled down");
  shed_by_rank(pass, unhealthy, count);
  shed_by_rank(pass, healthy, count);
}

void match_count(Pass& pass) {
  const auto drawn = pass.roster();
  const Roster& roster = *drawn;
  const auto wanted = static_cast<std::size_t>(pass.spec().replicas);
  if (roster.holders.size() > wanted) return scale_down(pass, roster, roster.holders.size() - wanted);
  if (roster.holders.size() == wanted) return;
  FreeNumbers numbers(roster);
  const Cause cause = roster.holders.empty() ? Cause::Deploy : Cause::Scale;
  for (std::size_t count = roster.holders.size(); count < wanted; ++count) {
    pass.cluster.put(new_pod(pass.cluster, pass.deployment(), numbers.next(), cause));
  }
}

void match_nodes(Pass& pass) {
  Cluster& cluster = pass.cluster;
  const Filter filter(cluster.fleet(), rules_of(cluster, pass.deployment()),
                      pass.deployment().pod(pass.deployment().version_to_run()));
  for (const auto& [id, why] : forbidden_pods(cluster, pass.deployment(), *pass.roster())) {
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

  const auto drawn = pass.roster();
  const Roster& roster = *drawn;
  // A node's own volume, or the pod that it lost, has the number that its pod must keep.
  std::map<std::string, int> kept_numbers;
  std::set<int> reserved;
  for (const Pod* pod : roster.finished) {
    if (pod->lost) reserved.insert(pod->replica);
  }
  if (pass.spec().pod.binds()) {
    for (const auto& [id, volume] : cluster.volumes()) {
      if (volume.deployment != pass.spec().key() || !volume.binds() || roster.holder(volume.replica) != nullptr)
        continue;
      kept_numbers.emplace(volume.node, volume.replica);
      reserved.insert(volume.replica);
    }
  }
  FreeNumbers numbers(roster);
  for (const NodeId id : cluster.fleet().by_name()) {
    if (!filter.eligible().has(id) || served.has(id)) continue;
    const std::string& name = cluster.node(id).name();
    const auto kept = kept_numbers.find(name);
    int replica = kept != kept_numbers.end() ? kept->second : numbers.next();
    while (kept == kept_numbers.end() && reserved.contains(replica)) replica = numbers.next();
    Pod pod = new_pod(cluster, pass.deployment(), replica, Cause::Deploy);
    pod.home = name;
    cluster.put(std::move(pod));
  }
}

bool may_return(const Pass& pass, const Roster& roster, const Pod& lost) {
  if (!pass.deployment().wants_pods() || pass.cluster.node(lost.node).record.status != NodeStatus::Dead) return false;
  const Pod* holder = roster.holder(lost.replica);
  return pass.spec().kind == Kind::System || (holder != nullptr && holder->pending());
}

}  // namespace

void match_replicas(Pass& pass) {
  if (!pass.deployment().wants_pods()) return stop_everything(pass);
  if (pass.deployment().recovered) return;
  renew_idle_pods(pass);
  if (pass.spec().kind == Kind::System) {
    match_nodes(pass);
  } else {
    match_count(pass);
  }
}

void leave_broken_nodes(Pass& pass) {
  Cluster& cluster = pass.cluster;
  if (cluster.single() || pass.spec().kind == Kind::System) return;
  for (const auto roster = pass.roster(); const Pod* pod : roster->holders) {
    const bool down = pod->state == PodState::Restarting || pod->state == PodState::CrashLoopBackoff;
    if (!down || pod->crashes.in_a_row < kCrashesToGiveUp || pod->volume != 0 || pod->replaced_by != 0) continue;
    const NodeEntry& node = cluster.node(pod->node);
    const PodTemplate& to_run = pass.deployment().pod(pass.deployment().version_to_run());
    if (node.record.status != NodeStatus::Ready || binding_of(cluster, *pod, to_run) != nullptr) continue;

    PlacementView view(cluster, pass.entry);
    const auto left = with_departure(pod->left, pod->node, pass.now());
    NodeSet here;
    here.set(node.id);
    std::optional<Choice> choice;
    {
      const PlacementView::Without gone(view, *pod, PlacementView::Without::Extent::Everything);
      choice = view.choose(left, here);
    }
    if (!choice) {
      pass.await(Awaits::Room);
      continue;
    }
    Pod next = successor_of(cluster, *pod, Cause::Crash);
    next.left = left;
    const std::string why = fmt::format("crashed {} times in a row on {}, so it goes elsewhere; the last time: {}",
                                        pod->crashes.in_a_row, pod->node, pod->reason);
    finish_pod(cluster, *pod, PodState::Failed, why);
    cluster.note(EventType::PodFailed, *pod, why);
    const Pod& replacement = cluster.put(std::move(next));
    view.record(replacement, &*choice);
    start_pod(cluster, replacement, cluster.node(choice->node));
  }
}

void forget_the_past(Pass& pass) {
  Cluster& cluster = pass.cluster;
  const Deployment& deployment = pass.deployment();
  const auto drawn = pass.roster();
  const Roster& roster = *drawn;
  std::size_t kept = 0;
  for (const Pod* pod : roster.finished | std::views::reverse) {
    if (pod->lost && may_return(pass, roster, *pod)) continue;
    const bool shows_the_stop = pod->state == PodState::Stopped && deployment.stopped && !deployment.removed;
    if (shows_the_stop) continue;
    if (deployment.removed || pod->state == PodState::Stopped || ++kept > kFinishedPodsKept ||
        pass.reached(pod->since + kFinishedPodsKeptFor)) {
      cluster.erase_pod(pod->id);
    } else if (pod->lost) {
      cluster.edit(*pod, [](Pod& replaced) { replaced.lost = false; });
    }
  }

  if (deployment.templates.size() == 1) return;
  std::set<int> needed(deployment.completed.begin(), deployment.completed.end());
  needed.insert(deployment.version);
  if (needed.size() == deployment.templates.size()) return;
  for (const PodId id : pass.entry.pods) needed.insert(cluster.pod(id).version);
  if (needed.size() == deployment.templates.size()) return;
  cluster.edit(deployment, [&](Deployment& record) {
    std::erase_if(record.templates, [&](const auto& entry) { return !needed.contains(entry.first); });
  });
}

}  // namespace berth
