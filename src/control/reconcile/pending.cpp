#include "control/reconcile/pending.h"

#include "control/nodes/recovery.h"
#include "control/reconcile/budget.h"
#include "control/reconcile/pods.h"
#include "control/reconcile/preemption.h"
#include "model/text.h"
#include "placement/shortage.h"

namespace berth {
namespace {

using Extent = PlacementView::Without::Extent;

/// The one node that a pending pod may take, or is waiting for; null where it may take any.
const NodeEntry* own_node(Cluster& cluster, const Pod& pod, const Volume* volume) {
  if (volume != nullptr) return &cluster.node(volume->node);
  return cluster.find_node(pod.home.empty() ? pod.node : pod.home);
}

class PendingPods {
 public:
  PendingPods(Pass& pass, const Roster& roster)
      : pass_(pass),
        cluster_(pass.cluster),
        view_(cluster_, pass.entry),
        budget_(roster, pass.spec().update),
        stopping_(roster.stopping) {}

  void place(const std::vector<const Pod*>& pods) {
    std::vector<const Pod*> alike;
    for (const Pod* pod : pods) {
      const Volume* volume = binding_of(cluster_, *pod, cluster_.template_of(*pod));
      if (pod->arriving && !budget_.may_add_pod()) continue;  // Its old pod is still stopping.
      if (const NodeEntry* node = own_node(cluster_, *pod, volume); node != nullptr && place_on(*pod, *node, volume))
        continue;
      if (pod->left.empty() && !pod->arriving) {
        alike.push_back(pod);
      } else if (auto choice = view_.choose(pod->left)) {
        start(*pod, *choice);
      } else {
        unplaced_.push_back(pod);
      }
    }
    place_alike(alike);
    make_room();
  }

  /// The pods for which no room is found or held.
  [[nodiscard]] const std::vector<const Pod*>& unplaced() const { return unplaced_; }
  PlacementView& view() { return view_; }

 private:
  void start(const Pod& pod, Choice& choice) {
    if (pod.arriving) budget_.add_pod();
    view_.record(pod, &choice);
    view_.update({pod.id}, [&] { start_pod(cluster_, pod, cluster_.node(choice.node)); });
  }

  void hold(const Pod& pod, const std::string& node) {
    if (pod.node != node) view_.update({pod.id}, [&] { cluster_.edit(pod, [&](Pod& held) { held.node = node; }); });
  }

  /// Returns false where the pod has given up the node and may take any.
  bool place_on(const Pod& pod, const NodeEntry& node, const Volume* volume) {
    const bool bound = volume != nullptr || !pod.home.empty();
    std::optional<Refusal> refusal;
    std::optional<Choice> choice;
    bool has_room = false;
    {
      const PlacementView::Without own_hold(view_, pod, Extent::Everything);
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

    const bool clearing = (!refusal || refusal->is_for_room()) && (stopping_ > 0 || has_stopping_pods(cluster_, node));
    const bool away = volume != nullptr && (missing || node.record.status != NodeStatus::Ready);
    const bool keeps_room = (clearing || away) && (pod.node == node.name() || (volume != nullptr && has_room));
    hold(pod, keeps_room ? node.name() : "");
    if (!keeps_room && !bound) return false;
    if (!keeps_room || away) unplaced_.push_back(&pod);
    return true;
  }

  void place_alike(const std::vector<const Pod*>& pods) {
    if (pods.empty()) return;
    // Explaining costs more than choosing, and of a flood the history could keep only a part.
    const std::size_t kept = cluster_.options().history_limit;
    const bool flood = kept > 0 && cluster_.notifications().timings.size() + pods.size() > kept;
    const bool explains = cluster_.options().stopwatch && !cluster_.single() && !flood;

    Placer placer(view_.ranking(), cluster_.sampler(), pods.size());
    for (std::size_t i = 0; i < pods.size(); ++i) {
      auto choice = placer.choose(explains);
      if (!choice) {
        unplaced_.insert(unplaced_.end(), pods.begin() + static_cast<std::ptrdiff_t>(i), pods.end());
        return;
      }
      view_.record(*pods[i], &*choice);
      start_pod(cluster_, *pods[i], cluster_.node(choice->node));
      view_.restart_clock();
      placer.placed(choice->node);
    }
  }

  /// Where the unplaced pods would fit if others made room. Null where one of them has a node of its own.
  [[nodiscard]] std::shared_ptr<const NodeSet> hopeful_nodes() {
    const auto is_tied = [](const Pod* pod) { return !pod->node.empty() || !pod->home.empty(); };
    const Ranking& ranking = view_.ranking();
    if (ranking.demand().pod.binds() || std::ranges::any_of(unplaced_, is_tied)) return nullptr;
    auto nodes = std::make_shared<NodeSet>();
    const bool limited = !ranking.demand().rules.max_per.empty() || !ranking.spreads().empty();
    ranking.fleet()
        .large_enough(ranking.demand().pod.resources, ranking.filter().eligible())
        .for_each([&](NodeId node) {
          if (!limited || (!ranking.capped(node) && !ranking.skewed(node))) nodes->set(node);
        });
    return nodes;
  }

  void make_room() {
    if (unplaced_.empty()) return;
    const bool may_evict = may_preempt(cluster_, pass_.spec());
    const auto hopes = hopeful_nodes();
    pass_.await(may_evict ? Awaits::AnyChange : Awaits::Room, hopes);
    if (!may_evict || (hopes && hopes->count() == 0)) return;
    bool hopeless = false;
    std::erase_if(unplaced_, [&](const Pod* pod) {
      const Volume* volume = binding_of(cluster_, *pod, cluster_.template_of(*pod));
      const NodeEntry* only = own_node(cluster_, *pod, volume);
      const bool waits_for_data = volume != nullptr && volume->state == VolumeState::Missing;
      if (pod->arriving || pod->held() || waits_for_data || (hopeless && only == nullptr)) return false;
      const NodeEntry* node = preempt(cluster_, view_, *pod, only);
      if (node != nullptr) hold(*pod, node->name());
      hopeless = hopeless || (node == nullptr && only == nullptr);
      return node != nullptr;
    });
  }

  Pass& pass_;
  Cluster& cluster_;
  PlacementView view_;
  Budget budget_;
  int stopping_;
  std::vector<const Pod*> unplaced_;
};

}  // namespace

void place_pending(Pass& pass) {
  const auto drawn = pass.roster();
  const Roster& roster = *drawn;
  std::vector<const Pod*> pods;
  std::ranges::copy_if(roster.holders, std::back_inserter(pods), &Pod::pending);
  const auto is_restored = [](const Pod* pod) { return pod->cause == Cause::Restore; };
  if (const auto first = std::ranges::find_if(pods, is_restored); first != pods.end() && awaits_reports(pass, **first))
    std::erase_if(pods, is_restored);
  if (pods.empty() || lacks_spec(pass.deployment())) return;
  PendingPods pending(pass, roster);
  pending.place(pods);

  const auto is_new = [&](const Pod* pod) { return pod->id > pass.entry.announced; };
  const auto first_new = std::ranges::find_if(pending.unplaced(), is_new);
  if (first_new == pending.unplaced().end()) return;
  const Pod& pod = **first_new;
  const auto count = std::ranges::count_if(pending.unplaced(), is_new);
  const std::string reason = PendingReasons(pass.cluster, pass.entry).of(pod).message;
  pass.entry.announced = pass.cluster.header().serial;
  pass.cluster.note(EventType::PodPending, pod, fmt::format("{} pending: {}", counted(count, "replica"), reason));
  pending.view().record(pod, nullptr, reason);
}

Shortage PendingReasons::of(const Pod& pod) {
  const auto waiting = [](std::string message) { return Shortage{{}, std::move(message)}; };
  if (lacks_spec(view_.deployment())) return waiting(std::string(kRecovered));
  if (pod.replaces != 0) return waiting(fmt::format("waits for its turn to move to {}", pod.node));
  const Volume* volume = binding_of(cluster_, pod, cluster_.template_of(pod));
  const NodeEntry* node = own_node(cluster_, pod, volume);
  if (node == nullptr) {
    if (!common_) common_ = find_shortage(view_.ranking());
    const bool held_up = pod.cause == Cause::Restore && view_.choose(pod.left);
    return held_up ? waiting("waits for every node to report since the restore") : *common_;
  }

  const PlacementView::Without own_hold(view_, pod, Extent::Everything);
  const auto refusal = view_.refusal(*node, true);
  const bool for_room = !refusal || refusal->is_for_room();
  if (volume != nullptr && volume->state == VolumeState::Missing) {
    return {{{"volume", 1}},
            fmt::format("{} no longer has its volume; `berth pod migrate {} --discard-volumes` starts it empty",
                        node->name(), pod.name())};
  }
  if (!refusal || (pod.held() && for_room))
    return waiting(fmt::format("waits for pods to stop, to start on {}", node->name()));
  if (volume != nullptr) return {{{"volume", 1}}, "its volume binds it, and " + view_.describe(*node, *refusal)};
  NodeSet only;
  only.set(node->id);
  return {find_shortage(view_.ranking(), only).reasons, view_.describe(*node, *refusal)};
}

}  // namespace berth
