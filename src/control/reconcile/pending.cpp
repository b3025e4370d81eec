#include "control/reconcile/pending.h"

#include <list>
#include <ranges>

#include "control/reconcile/admission.h"
#include "control/reconcile/budget.h"
#include "control/reconcile/kept_room.h"
#include "control/reconcile/pending_reasons.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/preemption.h"
#include "control/reconcile/restored.h"
#include "model/text.h"
#include "placement/placing_order.h"

namespace berth {
namespace {

using Extent = PlacementView::Without::Extent;

/// Where more replicas than this are placed together, those that the history has no room for get no event or decision.
constexpr std::size_t kMostAlwaysRecorded = 100;

/// Places the pending holders of one deployment. Unless each must be looked at, the backlog is not listed: its first
/// pod stands for it.
class PendingPods {
 public:
  PendingPods(ReconcilePass& pass, const ShortRoster& roster, bool lists_backlog)
      : pass_(pass),
        cluster_(pass.cluster),
        view_(cluster_, pass.entry),
        budget_(roster, pass.deployment()),
        roster_(roster),
        lists_backlog_(lists_backlog),
        allowed_(std::min(
            {within_quota(cluster_, pass.deployment()), within_parallelism(pass.spec(), roster),
             cluster_.shares().length_of_turn(pass.spec().project, request_of(pass.deployment()), pass.rival)})) {}

  void place(const std::vector<const Pod*>& pods) {
    const auto place_one = [&](const Pod* pod) { place_or_queue(*pod); };
    if (pass_.spec().kind == Kind::System) {
      const auto home_of = [&](const Pod* pod) { return view_.ranking().fleet().find(pod->home); };
      place_system_pods(view_.ranking(), pods, home_of, place_one);
    } else {
      std::ranges::for_each(pods, place_one);
    }
    const KeptRoom kept(cluster_, pass_.entry);
    place_interchangeable();
    preempt_or_wait();
    if (!kept.empty() && !unplaced_.empty()) pass_.await(Awaits::AnyChange);
    pass_.lacks_room = std::ranges::any_of(unplaced_, [&](const Pod* pod) {
      return own_node(cluster_, *pod, binding_of(cluster_, *pod, cluster_.template_of(*pod))) == nullptr;
    });
    await_admission();
  }

  /// The pods for which no room is found or held. Of the backlog it may leave out those that have had their event.
  [[nodiscard]] std::vector<const Pod*> unplaced() const {
    std::vector<const Pod*> pods = unplaced_;
    if (std::erase_if(pods, [&](const Pod* pod) { return is_unlisted(*pod); }) == 0) return pods;
    const auto listed = std::ssize(pods);
    const auto& ids = pass_.entry.pods;
    for (auto id = ids.upper_bound(pass_.status.reported.pending_up_to); id != ids.end(); ++id) {
      if (const Pod& pod = cluster_.pod(*id); is_in_backlog(pod)) pods.push_back(&pod);
    }
    std::ranges::sort(pods.begin() + listed, pods.end(), {}, &Pod::replica);
    return pods;
  }
  PlacementView& view() { return view_; }

 private:
  [[nodiscard]] bool is_unlisted(const Pod& pod) const { return !lists_backlog_ && is_in_backlog(pod); }
  [[nodiscard]] std::size_t count_unlisted() const { return lists_backlog_ ? 0 : pass_.entry.backlog.size(); }
  [[nodiscard]] const Pod& first_unlisted() const { return cluster_.pod(pass_.entry.backlog.first()); }

  /// Places a pod that has a node of its own or nodes to avoid. Any other is queued, to be placed in one batch.
  void place_or_queue(const Pod& pod) {
    cluster_.count_steps(1);
    if (pod.arriving && !budget_.may_add_pod()) return;  // Its old pod is still stopping.
    if (pod.homeless() && allowed_ == 0) return deferred_.push_back(&pod);
    view_.focus_on(pod);
    const Volume* volume = binding_of(cluster_, pod, cluster_.template_of(pod));
    if (const NodeEntry* node = own_node(cluster_, pod, volume); node != nullptr && place_on(pod, *node, volume))
      return;
    if (is_unlisted(pod)) return;  // It has given up its room, and so is in the backlog.
    if (pod.left.empty() && !pod.arriving && !view_.replicas_differ()) {
      interchangeable_.push_back(&pod);
    } else if (allowed_ == 0) {
      deferred_.push_back(&pod);
    } else if (auto choice = choose_outside_kept_room(pod)) {
      start(pod, *choice);
    } else {
      unplaced_.push_back(&pod);
    }
  }

  std::optional<Choice> choose_outside_kept_room(const Pod& pod) {
    const KeptRoom kept(cluster_, pass_.entry);
    return view_.choose(pod.left);
  }

  /// For the pods that were not tried. Those over `parallelism` are tried again when one of the others ends.
  void await_admission() {
    if (deferred_.empty() || within_parallelism(pass_.spec(), *pass_.short_roster()) == 0) return;
    if (within_quota(cluster_, pass_.deployment()) > 0) return cluster_.agenda().mark_due(pass_.deployment());
    pass_.await(Awaits::AnyChange);
    unplaced_.insert(unplaced_.end(), deferred_.begin(), deferred_.end());
  }

  void start(const Pod& pod, Choice& choice) {
    if (pod.homeless()) --allowed_;
    if (pod.arriving) budget_.add_pod();
    view_.record(pod, &choice);
    view_.update({pod.id}, [&] { start_pod(cluster_, pod, cluster_.node(choice.node)); });
  }

  /// Reserves the pending pod's room on the node or, given no name, releases it.
  void hold(const Pod& pod, const std::string& node) {
    if (pod.homeless() && !node.empty()) --allowed_;
    if (pod.node != node) view_.update({pod.id}, [&] { cluster_.edit(pod, [&](Pod& held) { held.node = node; }); });
  }

  /// Starts the pod on the node, or leaves it waiting for that node. Returns false where it is free to take any other.
  bool place_on(const Pod& pod, const NodeEntry& node, const Volume* volume) {
    const bool bound = volume != nullptr || !pod.home.empty();
    std::optional<Refusal> refusal;
    std::optional<Choice> choice;
    bool has_room = false;
    {
      const PlacementView::Without own_hold(view_, pod, Extent::RulesAndRoom);
      // Moves that are only planned wait for this one to finish, so they must not use up its caps.
      std::list<PlacementView::Without> later_moves;
      for (const Pod* other : pod.arriving ? std::span(roster_.incoming) : std::span<const Pod* const>()) {
        if (other->held()) later_moves.emplace_back(view_, *other, Extent::Caps);
      }
      refusal = view_.refusal(node, bound);
      has_room = !view_.ranking().filter().short_of_room(node.id);
      if (!refusal) choice = given_node(view_.ranking(), node.id);
    }
    const bool missing = volume != nullptr && volume->state == VolumeState::Missing;
    const bool occupied = volume != nullptr && in_use(cluster_, *volume);
    if (choice && !missing && !occupied) {
      start(pod, *choice);
      return true;
    }

    const bool room_is_coming =
        (!refusal || refusal->is_for_room()) && (roster_.stopping > 0 || has_stopping_pods(cluster_, node));
    const bool volume_is_away = volume != nullptr && (missing || node.record.status != NodeStatus::Ready);
    const bool keeps_room =
        (room_is_coming || volume_is_away) && (pod.node == node.name() || (volume != nullptr && has_room));
    hold(pod, keeps_room ? node.name() : "");
    if (!keeps_room && !bound) return false;
    if (!keeps_room || volume_is_away) unplaced_.push_back(&pod);
    return true;
  }

  void place_interchangeable() {
    const std::size_t count = interchangeable_.size() + count_unlisted();
    if (count == 0) return;
    // Explaining costs more than choosing, so it is skipped for a commit with more decisions than the history keeps.
    const bool explains =
        cluster_.options().stopwatch && cluster_.mode().ranks_nodes() && cluster_.history_has_room_for(count);
    std::size_t unrecorded = 0;
    const auto start_one = [&](std::size_t i, Choice& choice) {
      const Pod& pod = i < interchangeable_.size() ? *interchangeable_[i] : first_unlisted();
      if (count > kMostAlwaysRecorded && !cluster_.is_dry_run() && !cluster_.history_has_room_for(1)) {
        ++unrecorded;
        return start_pod_without_event(cluster_, pod, cluster_.node(choice.node));
      }
      view_.record(pod, &choice);
      start_pod(cluster_, pod, cluster_.node(choice.node));
      view_.restart_clock();
    };
    // Looking for room spares counting the pods. A sample is drawn even in vain, so that a seed gives the same draws.
    const bool may_fit =
        allowed_ > 0 && (view_.nodes_with_room(1).count() > 0 || Sampler::size_for(view_.ranking_for_fit()) > 0);
    const std::size_t placed =
        may_fit ? place_replicas(view_.ranking(), cluster_.sampler(), std::min(count, allowed_), explains, start_one)
                : 0;
    if (unrecorded > 0) view_.record_timing(unrecorded);
    allowed_ -= placed;
    std::vector<const Pod*>& rest = allowed_ == 0 ? deferred_ : unplaced_;
    std::ranges::copy(interchangeable_ | std::views::drop(placed), std::back_inserter(rest));
    if (count_unlisted() > 0) rest.push_back(&first_unlisted());
  }

  /// The nodes on which the unplaced pods would fit if other pods left. Null where one of them is tied to a node.
  [[nodiscard]] std::shared_ptr<const NodeSet> possible_nodes() {
    const auto is_tied = [](const Pod* pod) { return !pod->node.empty() || !pod->home.empty(); };
    if (view_.demand().pod.binds() || std::ranges::any_of(unplaced_, is_tied)) return nullptr;
    const Ranking& ranking = view_.ranking_for_fit();
    auto nodes = std::make_shared<NodeSet>(
        ranking.fleet().large_enough(ranking.demand().pod.resources, ranking.filter().eligible()));
    const Rules& rules = ranking.demand().rules;
    if (rules.max_per.empty() && std::ranges::none_of(rules.spreads, &Spread::max_skew)) return nodes;
    nodes->for_each([&](NodeId node) { nodes->set(node, !ranking.capped(node) && !ranking.skewed(node)); });
    return nodes;
  }

  void preempt_or_wait() {
    if (unplaced_.empty()) return;
    const bool may_evict = may_preempt(cluster_, pass_.spec());
    const auto nodes = possible_nodes();
    pass_.await(may_evict ? Awaits::AnyChange : Awaits::Room, nodes);
    if (!may_evict || (nodes && nodes->count() == 0)) return;
    bool fits_nowhere = false;
    Preemptor preemptor(cluster_, view_);
    const auto makes_room = [&](const Pod* pod) {
      const Volume* volume = binding_of(cluster_, *pod, cluster_.template_of(*pod));
      const NodeEntry* only = own_node(cluster_, *pod, volume);
      const bool waits_for_data = volume != nullptr && volume->state == VolumeState::Missing;
      if (allowed_ == 0 || pod->arriving || pod->held() || waits_for_data || (fits_nowhere && only == nullptr))
        return false;
      view_.focus_on(*pod);
      const std::optional<Eviction> eviction = preemptor.find(only);
      if (!eviction) {
        fits_nowhere = fits_nowhere || (only == nullptr && !view_.replicas_differ());
        return false;
      }
      hold(*pod, eviction->node->name());
      preemptor.evict(*eviction, *pod);
      return true;
    };
    for (const Pod* pod : std::exchange(unplaced_, {})) {
      const bool stands_for_others = is_unlisted(*pod);
      while (pod != nullptr && makes_room(pod))
        pod = stands_for_others && count_unlisted() > 0 ? &first_unlisted() : nullptr;
      if (pod != nullptr) unplaced_.push_back(pod);
    }
  }

  ReconcilePass& pass_;
  Cluster& cluster_;
  PlacementView view_;
  Budget budget_;
  const ShortRoster& roster_;
  bool lists_backlog_;
  /// How many more pods the quota, `parallelism` and the project's turn allow; and the pods that they did not.
  std::size_t allowed_;
  std::vector<const Pod*> deferred_;
  std::vector<const Pod*> interchangeable_;
  std::vector<const Pod*> unplaced_;
};

/// Whether any pod of the deployment's backlog is as good as another.
bool has_uniform_backlog(const ReconcilePass& pass) {
  const Deployment& deployment = pass.deployment();
  return !pass.entry.backlog.has_other_version_than(deployment.version_to_run()) &&
         !wanted_template(deployment).binds() && deployment.spec.rules.attachments.empty() &&
         !deployment.spec.rules.never_replaced && deployment.spec.kind != Kind::System;
}

}  // namespace

void place_pending(ReconcilePass& pass) {
  const auto shared_roster = pass.short_roster();
  const ShortRoster& roster = *shared_roster;
  std::vector<const Pod*> pods;
  std::ranges::copy_if(roster.unsteady_holders, std::back_inserter(pods), &Pod::pending);
  if ((pods.empty() && roster.backlog == 0) || lacks_spec(pass.deployment())) return;
  const auto is_restored = [](const Pod* pod) { return pod->cause == Cause::Restore; };
  const bool lists_backlog = !has_uniform_backlog(pass) || std::ranges::any_of(pods, is_restored);
  if (lists_backlog) {
    pods = pending_holders(pass.cluster, pass.entry, roster);
    std::erase_if(pods, [&](const Pod* pod) { return stays_gone(pass.deployment(), *pod); });
    if (const auto first = std::ranges::find_if(pods, is_restored);
        first != pods.end() && awaits_reports(pass, **first))
      std::erase_if(pods, is_restored);
    if (pods.empty()) return;
  }
  PendingPods pending(pass, roster, lists_backlog);
  pending.place(pods);
  report_pending(pass, pending.view(), pending.unplaced());
}

void report_pending(ReconcilePass& pass, PlacementView& view, const std::vector<const Pod*>& unplaced) {
  const auto is_new = [&](const Pod* pod) { return pod->id > pass.status.reported.pending_up_to; };
  const auto first_new = std::ranges::find_if(unplaced, is_new);
  if (first_new == unplaced.end()) return;
  const Pod& pod = **first_new;
  const auto count = std::ranges::count_if(unplaced, is_new) + pass.status.replicas_without_pod;
  const std::string reason = PendingReasons(pass.cluster, pass.entry).of(pod).message;
  pass.mark_pending_reported();
  pass.cluster.note(EventType::PodPending, pod, fmt::format("{} pending: {}", counted(count, "replica"), reason));
  view.record(pod, nullptr, reason);
}

}  // namespace berth
