#include "control/reconcile/moves.h"

#include <algorithm>
#include <list>

#include "control/reconcile/admission.h"
#include "control/reconcile/arrivals.h"
#include "control/reconcile/budget.h"
#include "control/reconcile/destination.h"
#include "control/reconcile/due_moves.h"
#include "control/reconcile/pending_reasons.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/preemption.h"
#include "control/reconcile/rollout.h"
#include "placement/shortage.h"

namespace berth {
namespace {

/// How long a node on which a move was given up is left alone, even where it is the only one that fits.
constexpr Duration kRetryAfter = 1min;

/// Explaining a blocked move, or making room for it, costs a scan of the fleet. So a pass looks into only this many.
constexpr std::size_t kMostMovesLookedInto = 20;
using Extent = PlacementView::Without::Extent;

/// Starts the moves of one deployment, within its budget.
class Mover {
 public:
  Mover(ReconcilePass& pass, const ShortRoster& roster)
      : pass_(pass), cluster_(pass.cluster), view_(cluster_, pass.entry), budget_(roster, pass.deployment()) {}

  /// Starts a move whose new pod was planned earlier, leaves it waiting, or gives it up.
  void launch_planned(const Pod& pod) {
    const Pod& old = cluster_.pod(pod.replaces);
    const NodeEntry& node = cluster_.node(pod.node);
    std::string obstacle;
    if (!budget_.may_move(old)) {
      if (!is_out_of_budget(old) || !pass_.reached(pod.since + pass_.spec().update.deadline)) return;
      obstacle = why_no_budget(pass_.deployment());
    } else {
      // Room that is reserved by moves planned later is ignored, since they may depend on this one to free it.
      std::list<PlacementView::Without> holds;
      for (const Pod* other : cluster_.pods(node.pods)) {
        if (other->held() && other->replaces != 0 && other->id >= pod.id)
          holds.emplace_back(view_, *other, Extent::RulesAndRoom);
      }
      if (!view_.ranking().caps().empty()) {
        for (const auto roster = pass_.short_roster(); const Pod* other : roster->incoming) {
          if (other->held() && other->id > pod.id && other->node != pod.node)
            holds.emplace_back(view_, *other, Extent::Caps);
        }
      }
      const auto refusal = move_refusal(cluster_, view_, old, node);
      const auto is_other = [&](const Pod* leaving) { return leaving != &old; };
      const bool for_room = refusal && refusal->is_for_room() &&
                            std::ranges::any_of(pods_to_wait_for(cluster_, pass_.deployment(), node), is_other);
      if (for_room && !pass_.reached(pod.since + pass_.spec().update.deadline)) return pass_.await(Awaits::AnyChange);
      if (refusal) obstacle = view_.describe(node, *refusal);
    }
    if (obstacle.empty()) return launch(pod, old, budget_.may_surge());
    // Rebalancing would plan the same move again at once, so it must avoid the node for a while.
    const bool avoid_node = pod.cause == Cause::Rebalance && obstacle != why_no_budget(pass_.deployment());
    view_.update({pod.id, old.id}, [&] { give_up_move(cluster_, pod, "it could not start: " + obstacle, avoid_node); });
  }

  /// Returns false where the move has nowhere to go, and true where it has started or only waits for the budget.
  bool start(const DueMove& move) {
    const Pod& old = *move.pod;
    if (!over_quota(old).empty() || (is_bound(old) && move.cause != Cause::Update) || must_stay(move)) return false;
    if (!budget_.may_move(old)) return !is_out_of_budget(old);
    if (keeps_its_directories(move) && replace_in_place(old)) return true;
    auto choice = is_bound(old) ? std::nullopt : destination(move);
    if (choice) launch(plan_move(cluster_, view_, old, std::move(*choice), move.cause), old, budget_.may_surge());
    return choice.has_value();
  }

  /// For an update whose new pod fits only in the old pod's room: stops the old pod first. Returns as `start` does.
  bool replace_in_place(const Pod& old) {
    if (keeps_old_pods_up()) return false;
    const NodeEntry& node = cluster_.node(old.node);
    std::optional<Choice> choice;
    view_.focus_on(old);
    {
      const PlacementView::Without gone(view_, old, Extent::RulesAndRoom);
      const Volume* volume = binding_of(cluster_, old, view_.demand().pod);
      if (volume != nullptr && volume->node != old.node) return false;
      if (view_.refusal(node, is_bound(old) || !old.home.empty())) return false;
      choice = given_node(view_.ranking(), node.id);
    }
    if (budget_.idle() || budget_.may_stop_first(old)) {
      launch(plan_move(cluster_, view_, old, std::move(*choice), Cause::Update), old, false);
    }
    return true;
  }

  /// For an update whose replica has a volume on another node, from an earlier version: moves it back there.
  bool return_to_volume(const Pod& old) {
    const Volume* volume = binding_of(cluster_, old, view_.demand().pod);
    if (volume == nullptr || volume->node == old.node || volume->state == VolumeState::Missing) return false;
    const NodeEntry& node = cluster_.node(volume->node);
    if (in_use(cluster_, *volume) || recently_failed_nodes(old).has(node.id) ||
        move_refusal(cluster_, view_, old, node))
      return false;
    if (budget_.may_move(old)) {
      launch(plan_move(cluster_, view_, old, given_node(view_.ranking(), node.id), Cause::Update), old,
             budget_.may_surge());
    }
    return true;
  }

  /// The last resort of an update or a drain: evicts pods of lower priority. Returns whether the move has begun.
  bool make_room(const DueMove& move) {
    const Pod& old = *move.pod;
    if (move.cause == Cause::Rule || must_stay(move) || !over_quota(old).empty() || !budget_.may_move(old))
      return false;
    const NodeEntry& here = cluster_.node(old.node);
    const Volume* volume = binding_of(cluster_, old, view_.demand().pod);
    NodeSet avoided = recently_failed_nodes(old);
    if (volume == nullptr && old.home.empty()) {
      NodeSet others = avoided;
      others.set(here.id);
      if (const auto eviction = find_eviction(old, Extent::AllRules, nullptr, others)) {
        preemptor_.evict(*eviction,
                         plan_move(cluster_, view_, old, given_node(view_.ranking(), eviction->node->id), move.cause));
        return true;
      }
    }
    if (move.cause != Cause::Update || keeps_old_pods_up() || (volume != nullptr && volume->node != old.node))
      return false;
    const auto eviction = find_eviction(old, Extent::RulesAndRoom, &here, avoided);
    if (!eviction) return false;
    const Pod& next = plan_move(cluster_, view_, old, given_node(view_.ranking(), here.id), Cause::Update);
    preemptor_.evict(*eviction, next);
    launch(next, old, false);
    return true;
  }

  /// Why its project's quota keeps the pod from being replaced; or empty.
  [[nodiscard]] std::string over_quota(const Pod& old) const {
    return cluster_.shares().take_turns() ? quota_obstacle(cluster_, pass_.deployment(), 1, std::array{&old}) : "";
  }
  [[nodiscard]] bool has_room_anywhere() const { return view_.nodes_with_room(1).count() > 0; }
  /// Whether every steady pod has a volume that its successor needs too.
  [[nodiscard]] bool is_bound_by_volumes() const {
    const auto binds = [&](const auto& steady) { return pass_.deployment().pod(steady.first).binds(); };
    return view_.demand().pod.binds() && std::ranges::all_of(pass_.entry.steady.by_version, binds);
  }
  [[nodiscard]] const Budget& budget() const { return budget_; }
  /// Whether the budget forbids the move although no other move is using it, so that waiting may never help.
  [[nodiscard]] bool is_out_of_budget(const Pod& old) const { return !budget_.may_move(old) && budget_.idle(); }

  void force(const Pod& old) {
    view_.update({old.id}, [&] { stop_for_drain(cluster_, old); });
  }

  /// Why the move cannot start.
  [[nodiscard]] std::string obstacle(const DueMove& move) {
    const Pod& old = *move.pod;
    view_.focus_on(old);
    if (must_stay(move)) return kNeverReplaced;
    if (is_bound(old) && move.cause != Cause::Update) return "its volume binds it there";
    if (is_out_of_budget(old)) return why_no_budget(pass_.deployment());
    if (std::string quota = over_quota(old); !quota.empty()) return quota;
    if (move.cause == Cause::Update && keeps_old_pods_up())
      return "no old pod may stop before its new one runs, and " + (is_bound(old) || !old.home.empty()
                                                                        ? "its node cannot hold both"
                                                                        : find_shortage(view_.ranking()).message);
    if (!is_bound(old) && old.home.empty()) {
      if (move.cause != Cause::Update) return no_destination(cluster_, view_, old);
      const PlacementView::Without gone(view_, old, Extent::RulesAndRoom);
      return find_shortage(view_.ranking()).message;
    }
    const Volume* volume = binding_of(cluster_, old, view_.demand().pod);
    const NodeEntry& node = cluster_.node(volume != nullptr ? volume->node : old.node);
    const PlacementView::Without gone(view_, old, Extent::RulesAndRoom);
    const auto refusal = view_.refusal(node, true);
    return refusal ? view_.describe(node, *refusal) : "its volume is not free";
  }

 private:
  [[nodiscard]] bool keeps_old_pods_up() const {
    return pass_.spec().update.strict && pass_.spec().update.max_unavailable == 0;
  }

  /// Whether the new pod of a sticky replica should take the old one's place.
  [[nodiscard]] bool keeps_its_directories(const DueMove& move) {
    return move.cause == Cause::Update && view_.demand().pod.sticky &&
           !recently_failed_nodes(*move.pod).has(cluster_.node(move.pod->node).id);
  }

  [[nodiscard]] bool must_stay(const DueMove& move) const {
    return pass_.spec().rules.never_replaced && move.cause != Cause::Update;
  }

  [[nodiscard]] bool is_bound(const Pod& old) { return binding_of(cluster_, old, view_.demand().pod) != nullptr; }

  std::optional<Eviction> find_eviction(const Pod& old, Extent extent, const NodeEntry* only, const NodeSet& excluded) {
    view_.focus_on(old);
    const PlacementView::Without leaving(view_, old, extent);
    auto eviction = preemptor_.find(only, excluded);
    // Without victims the room is coming anyway, and the move is tried again once it has.
    return eviction && !eviction->victims.empty() ? eviction : std::nullopt;
  }

  NodeSet recently_failed_nodes(const Pod& old) {
    NodeSet avoided;
    for (const Departure& departure : old.left) {
      const NodeEntry* node = cluster_.find_node(departure.node);
      if (node != nullptr && !pass_.reached(departure.at + kRetryAfter)) avoided.set(node->id);
    }
    return avoided;
  }

  std::optional<Choice> destination(const DueMove& move) {
    const Pod& old = *move.pod;
    const NodeEntry& here = cluster_.node(old.node);
    const NodeSet avoided = recently_failed_nodes(old);

    // Pods that count against the same caps have the same nodes to choose from. If one finds none, the others need not
    // look.
    std::vector<ValueId> freed;
    for (const Ranking::Cap& cap : view_.ranking().caps()) freed.push_back(cap.column->of(here.id));
    for (const SpreadTally& spread : view_.ranking().spreads()) {
      if (spread.spread().max_skew > 0) freed.push_back(spread.column().of(here.id));
    }
    if (view_.replicas_differ() || !view_.ranking().neighbours().empty()) freed.push_back(old.replica);
    const bool may_stay = move.cause == Cause::Update;
    if (old.home.empty() && !searched_in_vain_.contains(freed)) {
      auto choice = best_destination(cluster_, view_, old, may_stay, avoided);
      if (!choice && avoided.count() == 0 && (may_stay || !here.takes_pods())) searched_in_vain_.insert(freed);
      return choice;
    }
    if (!may_stay || avoided.has(here.id) || move_refusal(cluster_, view_, old, here)) return std::nullopt;
    return given_node(view_.ranking(), here.id);
  }

  /// Starts the new pod beside the old, or else stops the old pod. The new one then starts once there is room.
  void launch(const Pod& pod, const Pod& old, bool beside_old) {
    view_.update({pod.id, old.id}, [&] {
      if (beside_old) {
        budget_.surge();
        start_pod(cluster_, pod, cluster_.node(pod.node));
      } else {
        budget_.stop_first(old);
        stop_pod(cluster_, old, fmt::format("it makes way for {} ({})", pod.name(), name_of(pod.cause)));
        cluster_.edit(pod, [&](Pod& waiting) { waiting.since = cluster_.now(); });
      }
    });
  }

  ReconcilePass& pass_;
  Cluster& cluster_;
  PlacementView view_;
  Budget budget_;
  Preemptor preemptor_{cluster_, view_};
  std::set<std::vector<ValueId>> searched_in_vain_;
};

/// Returns a pending pod of an update that is stuck, with no old pod left and no new pod that fits; or null.
const Pod* stranded_by_update(ReconcilePass& pass, const ShortRoster& roster) {
  const Deployment& deployment = pass.deployment();
  if (deployment.rollout != Rollout::Updating || !deployment.watched_until || deployment.completed.empty())
    return nullptr;
  if (roster.steady_holders > 0 || !std::ranges::all_of(roster.unsteady_holders, &Pod::homeless)) return nullptr;
  const auto all = pass.roster();
  return all->holders.empty() ? nullptr : all->holders.front();
}

/// For the moves of an update that have no other node: takes them to their volume's or their own, and drops those that
/// have begun or only wait for the budget.
void use_own_nodes(Mover& mover, std::vector<DueMove>& blocked) {
  std::erase_if(blocked, [&](const DueMove& move) {
    const Pod& pod = *move.pod;
    return move.cause == Cause::Update && !mover.is_out_of_budget(pod) && mover.over_quota(pod).empty() &&
           (mover.return_to_volume(pod) || mover.replace_in_place(pod));
  });
}

/// Tries to start each move, on another node or else in place, and returns those that have nowhere to go. If `due` is
/// as long as it was allowed to be, an update may have later steps, which are looked up only if they could begin.
std::vector<DueMove> start_each(ReconcilePass& pass, Mover& mover, const std::vector<DueMove>& due,
                                bool may_have_more) {
  std::vector<DueMove> blocked;
  const auto is_blocked = [&](const DueMove& move) { return !mover.start(move); };
  std::ranges::copy_if(due, std::back_inserter(blocked), is_blocked);
  const auto later_steps = [&] {
    std::set<const Pod*> tried;
    for (const DueMove& move : due) tried.insert(move.pod);
    std::vector<DueMove> later;
    std::ranges::copy_if(due_moves(pass), std::back_inserter(later), [&](const DueMove& move) {
      return move.cause == Cause::Update && !tried.contains(move.pod) && is_blocked(move);
    });
    return later;
  };
  const bool lacks_room = !mover.has_room_anywhere();
  if (!lacks_room && !mover.is_bound_by_volumes()) {
    // Each move looks for another node before any old pod is stopped.
    if (may_have_more && !mover.budget().is_taken_up()) std::ranges::copy(later_steps(), std::back_inserter(blocked));
    use_own_nodes(mover, blocked);
    return blocked;
  }
  use_own_nodes(mover, blocked);
  if (!may_have_more) return blocked;
  if (!mover.budget().lets_no_more_stop()) {
    std::vector<DueMove> later = later_steps();
    use_own_nodes(mover, later);
    std::ranges::move(later, std::back_inserter(blocked));
  }
  if (lacks_room && mover.budget().may_surge()) pass.await(Awaits::Room);
  return blocked;
}

/// Sends one event for each pod that cannot move.
void report_blocked(ReconcilePass& pass, Mover& mover, const std::vector<DueMove>& blocked) {
  std::set<PodId> warned;
  for (const DueMove& move : std::span(blocked).first(std::min(blocked.size(), kMostMovesLookedInto))) {
    warned.insert(move.pod->id);
    const bool known = pass.status.reported.blocked.contains(move.pod->id);
    if (known && !pass.status.blocked.empty()) continue;
    const std::string obstacle = mover.obstacle(move);
    const std::string message = move.cause == Cause::Update ? "cannot be updated yet: " + obstacle
                                                            : fmt::format("stays, though {}: {}", move.why, obstacle);
    if (pass.status.blocked.empty()) pass.status.blocked = move.pod->name() + ' ' + message;
    if (!known) pass.cluster.note(EventType::MoveBlocked, *move.pod, message);
  }
  pass.mark_blocked_reported(std::move(warned));
}

}  // namespace

void start_moves(ReconcilePass& pass) {
  const auto shared_roster = pass.short_roster();
  const ShortRoster& roster = *shared_roster;
  const Budget budget(roster, pass.deployment());
  const std::size_t enough = budget.most_moves() + 1;
  const std::vector<DueMove> due = due_moves(pass, enough);
  const bool has_planned_moves = std::ranges::any_of(roster.incoming, &Pod::pending);
  // An update spends most of its passes like this. Then there is no need to rank any node.
  const bool only_waits =
      !has_planned_moves && budget.is_taken_up() && std::ranges::all_of(due, [&](const DueMove& move) {
        return move.cause == Cause::Update && move.pod->healthy() &&
               !pass.cluster.tables().nodes.draining().contains(move.pod->node);
      });

  pass.status.blocked.clear();
  bool stalled = false;
  if (due.empty()) pass.mark_blocked_reported({});
  if (!due.empty() || has_planned_moves) pass.watches_health = true;
  if ((!due.empty() || has_planned_moves) && !only_waits) {
    Mover mover(pass, roster);
    for (const Pod* pod : roster.incoming) {
      if (pod->pending()) mover.launch_planned(*pod);
    }
    std::vector<DueMove> blocked = start_each(pass, mover, due, due.size() >= enough);
    const auto is_update = [](const DueMove& move) { return move.cause == Cause::Update; };
    // Pods are evicted for one move at a time, and only when no other move could yet free the room.
    if (!blocked.empty() && may_preempt(pass.cluster, pass.spec()) && mover.budget().idle() &&
        pass.short_roster()->incoming.empty()) {
      const auto tried = std::span(blocked).first(std::min(blocked.size(), kMostMovesLookedInto));
      const auto begun = std::ranges::find_if(tried, [&](const DueMove& move) { return mover.make_room(move); });
      if (begun != tried.end()) blocked.erase(blocked.begin() + (begun - tried.begin()));
    }
    std::erase_if(blocked, [&](const DueMove& move) {
      const bool forced = pass.cluster.node(move.pod->node).record.drain_forced && move.pod->home.empty();
      if (forced) mover.force(*move.pod);
      return forced;
    });
    if (!blocked.empty()) pass.await(Awaits::AnyChange);
    // A move that is under way may yet free the room.
    if (!mover.budget().idle() || !pass.short_roster()->incoming.empty()) std::erase_if(blocked, is_update);
    stalled = std::ranges::any_of(blocked, [&](const DueMove& move) {
      return is_update(move) && !is_skipped_by_updates(pass.cluster, *move.pod);
    });
    if (!blocked.empty()) report_blocked(pass, mover, blocked);
  }
  if (const Pod* pod = stalled ? nullptr : stranded_by_update(pass, roster)) {
    stalled = true;
    pass.status.blocked =
        fmt::format("{} is pending: {}", pod->name(), PendingReasons(pass.cluster, pass.entry).of(*pod).message);
  }
  note_stalled(pass, stalled);
}

}  // namespace berth
