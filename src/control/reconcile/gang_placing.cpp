#include "control/reconcile/gang_placing.h"

#include <list>

#include "control/reconcile/admission.h"
#include "control/reconcile/evictable.h"
#include "control/reconcile/kept_room.h"
#include "control/reconcile/pending.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/preemption.h"
#include "placement/gang.h"

namespace berth {
namespace {

/// Below the ports that agents draw, and those that the kernel does.
constexpr int kFirstGangPort = 19000;
constexpr auto kAbsent = PlacementView::Without::Extent::RulesAndRoom;

struct GangPlan {
  /// By rank. Empty if the gang does not fit.
  std::vector<Choice> choices;
  bool must_wait = false;
  std::vector<const Pod*> victims{};
};

class GangPlanner {
 public:
  GangPlanner(ReconcilePass& pass, PlacementView& view, const Roster& roster)
      : pass_(pass), cluster_(pass.cluster), view_(view), roster_(roster), size_(roster.holders.size()) {}

  GangPlan plan() {
    std::list<PlacementView::Without> own;
    for (const Pod* pod : cluster_.pods(pass_.entry.pods)) own.emplace_back(view_, *pod, kAbsent);
    const bool has_room_coming = roster_.stopping > 0 || std::ranges::any_of(roster_.holders, &Pod::held);
    std::optional<KeptRoom> kept;
    if (!has_room_coming) kept.emplace(cluster_, pass_.entry);

    const std::vector<NodeSet> scopes = gang_scopes(view_.ranking(), size_);
    for (const NodeSet& scope : scopes) {
      if (GangPlan found = plan_now(scope); !found.choices.empty()) return found;
    }
    const bool may_evict = Evictable(cluster_, pass_.spec(), pass_.spec().replicas).any();
    for (const bool evicts : {false, true}) {
      if (!may_evict && (evicts || !has_room_coming)) break;
      for (const NodeSet& scope : scopes) {
        if (GangPlan found = plan_later(scope, evicts); !found.choices.empty()) return found;
      }
    }
    return {};
  }

  /// Whether every member has room held that will still do, once the pods that are stopping have gone.
  [[nodiscard]] bool holds_enough_room() {
    if (!std::ranges::all_of(roster_.holders, &Pod::held)) return false;
    std::map<std::string, std::size_t> members;
    for (const Pod* pod : roster_.holders) ++members[pod->node];
    return std::ranges::all_of(members, [&](const auto& entry) {
      const NodeEntry& node = cluster_.node(entry.first);
      std::list<PlacementView::Without> gone;
      for (const Pod* pod : cluster_.pods(node.pods)) {
        if (pod->state == PodState::Stopping || pass_.entry.pods.contains(pod->id))
          gone.emplace_back(view_, *pod, kAbsent);
      }
      const Ranking& ranking = view_.ranking();
      return ranking.filter().eligible().has(node.id) &&
             ranking.fleet().room_for_copies(node.id, ranking.demand().pod) >= entry.second;
    });
  }

 private:
  /// The nodes that members have kept crashing on are used only if the gang does not fit without them.
  GangPlan plan_now(const NodeSet& scope) {
    NodeSet trusted = scope;
    for (const Pod* pod : roster_.holders) {
      for (const Departure& departure : pod->left) {
        if (const NodeEntry* node = cluster_.find_node(departure.node)) trusted.set(node->id, false);
      }
    }
    for (const NodeSet* nodes : {&std::as_const(trusted), &scope}) {
      if (GangTrial trial(view_.ranking(), *nodes, size_); trial.fill(cluster_.options().stopwatch != nullptr))
        return {trial.choices(), roster_.stopping > 0};
      if (trusted.count() == scope.count()) break;
    }
    return {};
  }

  /// Takes what is free, then what is coming free, and then the room of one priority after another.
  GangPlan plan_later(const NodeSet& scope, bool evicts) {
    std::list<PlacementView::Without> stopping;
    std::vector<const Pod*> candidates;
    std::list<std::pair<const Pod*, std::optional<PlacementView::Without>>> gone;
    GangPlan found{.must_wait = true};
    {
      GangTrial trial(view_.ranking(), scope, size_);
      trial.fill();
      Evictable evictable(cluster_, pass_.spec(), pass_.spec().replicas);
      scope.for_each([&](NodeId id) {
        if (!view_.ranking().filter().eligible().has(id)) return;
        for (const Pod* pod : cluster_.pods(cluster_.node(id).pods)) {
          if (pod->state == PodState::Stopping && !pass_.entry.pods.contains(pod->id))
            stopping.emplace_back(view_, *pod, kAbsent);
        }
        if (evicts) std::ranges::copy(evictable.on(cluster_.node(id)), std::back_inserter(candidates));
      });
      // Victims are spared below by room alone, so none may be a pod that its rules of `neighbours` count.
      std::erase_if(candidates, [&](const Pod* pod) {
        return view_.ranking().neighbours().others().contains(&cluster_.owner(*pod).spec);
      });
      const auto priority = [&](const Pod* pod) { return cluster_.owner(*pod).spec.priority; };
      std::ranges::stable_sort(candidates, {}, priority);
      for (auto next = candidates.begin(); !trial.fill();) {
        if (next == candidates.end()) return {};
        for (const int level = priority(*next); next != candidates.end() && priority(*next) == level; ++next)
          gone.emplace_front(*next, std::nullopt).second.emplace(view_, **next, kAbsent);
      }
      found.choices = trial.choices();
    }
    for (auto& [pod, without] : gone) {
      const NodeId node = cluster_.node(pod->node).id;
      const std::size_t members = std::ranges::count(found.choices, node, &Choice::node);
      without.reset();
      if (members == 0 || view_.ranking().fleet().room_for_copies(node, view_.demand().pod) >= members) continue;
      without.emplace(view_, *pod, kAbsent);
      found.victims.push_back(pod);
    }
    return found;
  }

  ReconcilePass& pass_;
  Cluster& cluster_;
  PlacementView& view_;
  const Roster& roster_;
  std::size_t size_;
};

int free_gang_port(const Cluster& cluster, const NodeEntry& node) {
  int port = kFirstGangPort;
  while (std::ranges::any_of(
      node.pods, [&](PodId id) { return cluster.pod(id).replica == 0 && cluster.pod(id).extras->gang_port == port; }))
    ++port;
  return port;
}

}  // namespace

void place_pending_gang(ReconcilePass& pass) {
  Cluster& cluster = pass.cluster;
  const auto roster = pass.roster();
  const std::vector<const Pod*>& members = roster->holders;
  PlacementView view(cluster, pass.entry);
  const bool is_allowed = quota_obstacle(cluster, pass.deployment(), pass.spec().replicas, members).empty();
  GangPlanner planner(pass, view, *roster);
  GangPlan plan = is_allowed ? planner.plan() : GangPlan();
  // Two gangs that wait could otherwise trade places for ever, each move of one making another node best for the other.
  const bool keeps_its_room = plan.must_wait && plan.victims.empty() && planner.holds_enough_room();
  for (std::size_t rank = 0; rank < members.size() && !keeps_its_room; ++rank) {
    const std::string node = plan.must_wait ? cluster.node(plan.choices[rank].node).name() : "";
    cluster.edit(*members[rank], [&](Pod& member) { member.node = node; });
  }
  if (!plan.victims.empty())
    Preemptor(cluster, view).evict({&cluster.node(plan.choices[0].node), plan.victims}, *members[0]);
  if (plan.choices.empty() || plan.must_wait) {
    pass.await(Awaits::AnyChange);
    pass.lacks_room = is_allowed && plan.choices.empty();
    if (plan.choices.empty()) report_pending(pass, view, members);
    return;
  }
  const int port = free_gang_port(cluster, cluster.node(plan.choices[0].node));
  for (std::size_t rank = 0; rank < members.size(); ++rank) {
    cluster.edit(*members[rank], [&](Pod& member) {
      member.extras.edit([&](PodExtras& extras) {
        extras.gang_size = pass.spec().replicas;
        extras.gang_port = port;
      });
    });
    view.record(*members[rank], &plan.choices[rank]);
    start_pod(cluster, *members[rank], cluster.node(plan.choices[rank].node));
  }
}

}  // namespace berth
