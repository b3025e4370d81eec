#include "control/reconcile/moves.h"

#include <algorithm>
#include <list>

#include "control/nodes/drain.h"
#include "control/reconcile/arrivals.h"
#include "control/reconcile/budget.h"
#include "control/reconcile/destination.h"
#include "control/reconcile/hard_rules.h"
#include "control/reconcile/pending.h"
#include "control/reconcile/pods.h"
#include "placement/shortage.h"

namespace berth {
namespace {

/// How long a node on which a move was given up is left alone, even where it is the only one that fits.
constexpr Duration kRetryAfter = 1min;

constexpr const char* kStarved = "max_surge is 0, and replicas that are not healthy use up max_unavailable";

using Extent = PlacementView::Without::Extent;

struct DueMove {
  const Pod* pod;
  Cause cause;
  /// What calls for it, where that is a drain or a rule.
  std::string why;
};

std::vector<DueMove> due_moves(Pass& pass, const Roster& roster) {
  Cluster& cluster = pass.cluster;
  const Deployment& deployment = pass.deployment();
  const Kind kind = pass.spec().kind;
  const auto forbidden = forbidden_pods(cluster, deployment, roster);
  std::vector<DueMove> due;
  for (const Pod* pod : roster.holders) {
    if (!pod->active() || pod->replaced_by != 0 || pod->arriving) continue;
    if (pod->version == deployment.version && forbidden.empty() && cluster.draining().empty()) continue;
    const Node& node = cluster.node(pod->node).record;
    if (node.status != NodeStatus::Ready) continue;
    const bool draining = node.scheduling == Scheduling::Draining;
    const auto rule = forbidden.find(pod->id);
    const bool outdated = pod->version != deployment.version && deployment.rollout != Rollout::Failed;
    if (outdated && (kind != Kind::System || !draining)) {
      due.push_back({pod, Cause::Update, ""});
    } else if (draining && kind == Kind::Service) {
      due.push_back({pod, Cause::Drain, pod->node + " is being drained"});
    } else if (rule != forbidden.end() && kind != Kind::System) {
      due.push_back({pod, Cause::Rule, rule->second});
    }
  }
  std::ranges::stable_partition(due, [](const DueMove& move) { return !move.pod->healthy(); });
  return due;
}

class Mover {
 public:
  Mover(Pass& pass, const Roster& roster)
      : pass_(pass), cluster_(pass.cluster), view_(cluster_, pass.entry), budget_(roster, pass.spec().update) {}

  void launch_planned(const Pod& pod) {
    const Pod& old = cluster_.pod(pod.replaces);
    const NodeEntry& node = cluster_.node(pod.node);
    std::string obstacle;
    if (!budget_.may_move(old)) {
      if (!starved(old) || !pass_.reached(pod.since + pass_.spec().update.deadline)) return;
      obstacle = kStarved;
    } else {
      // A move that was planned later may count on room that this one has yet to make, so its hold is no obstacle.
      std::list<PlacementView::Without> holds;
      for (const Pod* other : cluster_.pods(node.pods)) {
        if (other->held() && other->replaces != 0 && other->id >= pod.id)
          holds.emplace_back(view_, *other, Extent::Everything);
      }
      const auto refusal = move_refusal(cluster_, view_, old, node);
      const bool for_room = refusal && refusal->is_for_room() && has_departing_pods(cluster_, node);
      if (for_room && !pass_.reached(pod.since + pass_.spec().update.deadline)) return pass_.await(Awaits::AnyChange);
      if (refusal) obstacle = view_.describe(node, *refusal);
    }
    if (obstacle.empty()) return launch(pod, old, budget_.may_surge());
    view_.update({pod.id, old.id}, [&] { give_up_move(cluster_, pod, "it could not start: " + obstacle, false); });
  }

  /// Returns false where the move has nowhere to go, and true where it has started or only waits for the budget.
  bool start(const DueMove& move) {
    const Pod& old = *move.pod;

    if (is_bound(old) && move.cause != Cause::Update) return false;
    if (!budget_.may_move(old)) return !starved(old);
    auto choice = is_bound(old) ? std::nullopt : destination(move);
    if (choice) launch(plan_move(cluster_, view_, old, std::move(*choice), move.cause), old, budget_.may_surge());
    return choice.has_value();
  }

  /// Where the old pod of an update is what is in the way, stops it and holds its room. Returns as `start` does.
  bool replace_in_place(const Pod& old) {
    const NodeEntry& node = cluster_.node(old.node);
    std::optional<Choice> choice;
    {
      const PlacementView::Without gone(view_, old, Extent::Everything);
      const Volume* volume = binding_of(cluster_, old, view_.ranking().demand().pod);
      if (volume != nullptr && volume->node != old.node) return false;
      if (view_.refusal(node, is_bound(old) || !old.home.empty())) return false;
      choice = given_node(view_.ranking(), node.id);
    }
    if (budget_.idle() || budget_.may_stop_first(old)) {
      launch(plan_move(cluster_, view_, old, std::move(*choice), Cause::Update), old, false);
    }
    return true;
  }

  /// The same for a pod whose replica has a volume on another node from an earlier version.
  bool return_to_volume(const Pod& old) {
    const Volume* volume = binding_of(cluster_, old, view_.ranking().demand().pod);
    if (volume == nullptr || volume->node == old.node || volume->state == VolumeState::Missing) return false;
    const NodeEntry& node = cluster_.node(volume->node);
    if (in_use(cluster_, *volume) || resting_nodes(old).has(node.id) || move_refusal(cluster_, view_, old, node))
      return false;
    if (budget_.may_move(old)) {
      launch(plan_move(cluster_, view_, old, given_node(view_.ranking(), node.id), Cause::Update), old,
             budget_.may_surge());
    }
    return true;
  }

  [[nodiscard]] bool idle() const { return budget_.idle(); }
  /// Whether the pod waits for a budget that no move is using, and that so may never come free.
  [[nodiscard]] bool starved(const Pod& old) const { return !budget_.may_move(old) && budget_.idle(); }

  void force(const Pod& old) {
    view_.update({old.id}, [&] { force_off(cluster_, old); });
  }

  [[nodiscard]] std::string obstacle(const DueMove& move) {
    const Pod& old = *move.pod;
    if (is_bound(old) && move.cause != Cause::Update) return "its volume binds it there";
    if (starved(old)) return kStarved;
    if (!is_bound(old) && old.home.empty()) {
      if (move.cause != Cause::Update) return no_destination(cluster_, view_, old);
      const PlacementView::Without gone(view_, old, Extent::Everything);
      return find_shortage(view_.ranking()).message;
    }
    const Volume* volume = binding_of(cluster_, old, view_.ranking().demand().pod);
    const NodeEntry& node = cluster_.node(volume != nullptr ? volume->node : old.node);
    const PlacementView::Without gone(view_, old, Extent::Everything);
    const auto refusal = view_.refusal(node, true);
    return refusal ? view_.describe(node, *refusal) : "its volume is not free";
  }

 private:
  [[nodiscard]] bool is_bound(const Pod& old) {
    return binding_of(cluster_, old, view_.ranking().demand().pod) != nullptr;
  }

  NodeSet resting_nodes(const Pod& old) {
    NodeSet resting;
    for (const Departure& departure : old.left) {
      const NodeEntry* node = cluster_.find_node(departure.node);
      if (node != nullptr && !pass_.reached(departure.at + kRetryAfter)) resting.set(node->id);
    }
    return resting;
  }

  std::optional<Choice> destination(const DueMove& move) {
    const Pod& old = *move.pod;
    const NodeEntry& here = cluster_.node(old.node);
    const NodeSet resting = resting_nodes(old);

    // Pods whose leaving frees the same caps have the same other nodes to choose from, so one vain search serves all.
    std::vector<ValueId> freed;
    for (const Ranking::Cap& cap : view_.ranking().caps()) freed.push_back(cap.column->of(here.id));
    for (const SpreadTally& spread : view_.ranking().spreads()) {
      if (spread.spread().max_skew > 0) freed.push_back(spread.column().of(here.id));
    }
    const bool may_stay = move.cause == Cause::Update;
    if (old.home.empty() && !vain_.contains(freed)) {
      auto choice = best_destination(cluster_, view_, old, may_stay, resting);
      if (!choice && resting.count() == 0 && (may_stay || !here.takes_pods())) vain_.insert(freed);
      return choice;
    }
    if (!may_stay || resting.has(here.id) || move_refusal(cluster_, view_, old, here)) return std::nullopt;
    return given_node(view_.ranking(), here.id);
  }

  /// Stopped first, the old pod leaves the new one as a pending holder, which starts once there is room.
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

  Pass& pass_;
  Cluster& cluster_;
  PlacementView view_;
  Budget budget_;
  std::set<std::vector<ValueId>> vain_;
};

/// A pending pod, where an update has no old pod left to move and not one of its own has found a node.
const Pod* stranded_by_update(const Pass& pass, const Roster& roster) {
  const Deployment& deployment = pass.deployment();
  if (deployment.rollout != Rollout::Updating || !deployment.watched_until || deployment.completed.empty())
    return nullptr;
  return !roster.holders.empty() && std::ranges::all_of(roster.holders, &Pod::homeless) ? roster.holders.front()
                                                                                        : nullptr;
}

/// Says once of each pod that it cannot move, but looks for the reason only for a few at a time.
void report_stuck(Pass& pass, Mover& mover, const std::vector<DueMove>& stuck) {
  constexpr std::size_t kMostReported = 20;
  std::set<PodId> warned;
  for (const DueMove& move : std::span(stuck).first(std::min(stuck.size(), kMostReported))) {
    warned.insert(move.pod->id);
    const bool known = pass.entry.warned.contains(move.pod->id);
    if (known && !pass.entry.stuck.empty()) continue;
    const std::string obstacle = mover.obstacle(move);
    const std::string message = move.cause == Cause::Update ? "cannot be updated yet: " + obstacle
                                                            : fmt::format("stays, though {}: {}", move.why, obstacle);
    if (pass.entry.stuck.empty()) pass.entry.stuck = move.pod->name() + ' ' + message;
    if (!known) pass.cluster.note(EventType::MoveBlocked, *move.pod, message);
  }
  pass.entry.warned = std::move(warned);
}

}  // namespace

void start_moves(Pass& pass) {
  const auto drawn = pass.roster();
  const Roster& roster = *drawn;
  const std::vector<DueMove> due = due_moves(pass, roster);
  pass.entry.stuck.clear();
  bool stalled = false;
  if (due.empty()) pass.entry.warned.clear();
  if (!due.empty() || std::ranges::any_of(roster.incoming, &Pod::pending)) {
    pass.busy = true;
    Mover mover(pass, roster);
    for (const Pod* pod : roster.incoming) {
      if (pod->pending()) mover.launch_planned(*pod);
    }
    std::vector<DueMove> stuck;
    std::ranges::copy_if(due, std::back_inserter(stuck), [&](const DueMove& move) { return !mover.start(move); });
    const auto is_update = [](const DueMove& move) { return move.cause == Cause::Update; };
    std::erase_if(stuck, [&](const DueMove& move) {
      const Pod& pod = *move.pod;
      if (is_update(move) && !mover.starved(pod) && (mover.return_to_volume(pod) || mover.replace_in_place(pod)))
        return true;
      const bool forced = pass.cluster.node(pod.node).record.drain_forced && pod.home.empty();
      if (forced) mover.force(pod);
      return forced;
    });
    if (!stuck.empty()) pass.await(Awaits::AnyChange);
    // A move that is under way may yet free the room.
    if (!mover.idle()) std::erase_if(stuck, is_update);
    stalled = std::ranges::any_of(
        stuck, [&](const DueMove& move) { return is_update(move) && !sits_out_updates(pass.cluster, *move.pod); });
    if (!stuck.empty()) report_stuck(pass, mover, stuck);
  }
  if (const Pod* pod = stalled ? nullptr : stranded_by_update(pass, roster)) {
    stalled = true;
    pass.entry.stuck =
        fmt::format("{} is pending: {}", pod->name(), PendingReasons(pass.cluster, pass.entry).of(*pod).message);
  }
  if (stalled == pass.deployment().stalled_since.has_value()) return;
  pass.cluster.edit(pass.deployment(), [&](Deployment& record) {
    record.stalled_since = stalled ? std::optional(pass.now()) : std::nullopt;
  });
}

}  // namespace berth
