#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "control/state/cluster.h"
#include "control/state/versions.h"
#include "placement/placer.h"
#include "placement/ranking.h"

namespace berth {

/// Whether the pod is expected to remain where it is. Only such pods count for spreads, anti-affinity and distinct
/// nodes.
[[nodiscard]] bool is_staying(const Pod& pod, const Deployment& owner);

/// A Ranking for one deployment of a cluster, with the deployment's present pods counted in when they are first needed.
/// While it exists, the records of the deployment and of the nodes must not change, and pods only inside `update`.
class PlacementView {
 public:
  /// For pods of the version that new pods run.
  PlacementView(Cluster& cluster, const DeploymentEntry& deployment)
      : PlacementView(cluster, deployment, deployment.record.version_to_run()) {}
  PlacementView(Cluster& cluster, const DeploymentEntry& deployment, int version);
  /// For choosing which pods to scale down: it counts every active holder as staying, whatever its version.
  struct HoldersOnly {};
  PlacementView(Cluster& cluster, const DeploymentEntry& deployment, HoldersOnly);

  [[nodiscard]] Ranking& ranking() {
    if (!has_counted_) count_all();
    return ranking_;
  }
  /// Good only for whether nodes fit: where that depends on no pod, none is counted, and its ranks are then wrong.
  [[nodiscard]] const Ranking& ranking_for_fit() { return ranking_.counts_pods() ? ranking() : ranking_; }
  [[nodiscard]] const Demand& demand() const { return ranking_.demand(); }
  /// The eligible nodes that have room for a pod, or only some of them once there are `enough`.
  [[nodiscard]] NodeSet nodes_with_room(std::size_t enough = SIZE_MAX) const {
    return ranking_.fleet().with_room(demand().pod, ranking_.filter().eligible(), enough);
  }
  [[nodiscard]] const Deployment& deployment() const { return deployment_; }
  /// Whether one replica may fit where another does not. Then `focus_on` must name the one that is meant.
  [[nodiscard]] bool replicas_differ() const { return !ranking_.demand().rules.attachments.empty(); }
  void focus_on(const Pod& pod) { ranking_.focus_on(pod.replica); }

  /// Adds the pod to the counts or, with `times` -1, takes it out of them.
  void count(const Pod& pod, int times = 1);
  /// Calls `change`, which may create, change or erase the listed pods, and keeps the counts right.
  template <class Change>
  void update(std::initializer_list<PodId> pods, Change change) {
    for (const PodId id : pods) count_if_there(id, -1);
    change();
    for (const PodId id : pods) count_if_there(id, 1);
  }

  /// While this exists, the view acts as if the pod were not there. The pod must not change meanwhile.
  class Without {
   public:
    enum class Extent {
      /// Only `max_per` does not count the pod. For room that is held for a later move.
      Caps,
      /// Spreads, anti-affinity and distinct nodes do not count the pod. For a pod that is replaced on its own node.
      SoftRules,
      /// No rule counts it. For a pod that is replaced on another node.
      AllRules,
      /// Its room is free, too. For a pod that stops first.
      RulesAndRoom,
    };

    Without(PlacementView& view, const Pod& pod, Extent extent);
    ~Without() { apply(1); }
    Without(const Without&) = delete;
    Without& operator=(const Without&) = delete;

   private:
    void apply(int times);

    Ranking& ranking_;
    NodeId node_ = kNoNode;
    Presence presence_;
    const PodTemplate* reserved_ = nullptr;
    std::vector<int> drawn_ports_;
    std::vector<int> gpus_;
    const Spec* neighbour_ = nullptr;
    NeighbourPods as_neighbour_;
  };

  /// The first check that the node fails. A replica that is `bound` to the node may run there even if it is the master.
  [[nodiscard]] std::optional<Refusal> refusal(const NodeEntry& node, bool bound);
  /// The refusal as a clause, such as `n1 is short of memory (...)`.
  [[nodiscard]] std::string describe(const NodeEntry& node, Refusal refusal);
  /// The best node for a pod of a replica that had to leave the nodes in `left`.
  [[nodiscard]] std::optional<Choice> choose(const std::vector<Departure>& left, const NodeSet& excluded = {});

  /// The sentence for a pod whose node was not chosen by ranking.
  [[nodiscard]] std::string why_given(const Pod& pod, const std::string& node) const;

  /// Starts timing the next decision. The constructor and `record` do so too.
  void restart_clock();
  /// Adds a decision to the history. `choice` is null where nothing fitted, and `reason` then says why.
  void record(const Pod& pod, Choice* choice, std::string reason = "");
  /// Counts the decisions that have placed so many pods since the clock was started, and keeps nothing else of them.
  void record_timing(std::size_t pods);

 private:
  [[nodiscard]] bool is_ruled() const;
  void count_all();
  void count_present_pods();
  [[nodiscard]] Presence presence_of(const Pod& pod, const Deployment& owner) const;
  [[nodiscard]] Presence presence_of(const Deployment& owner, bool stays) const;
  void count_as_neighbour(const Pod& pod, const Deployment& owner, int times);
  void count_if_there(PodId id, int times);

  Cluster& cluster_;
  const DeploymentEntry& entry_;
  const Deployment& deployment_;
  bool holders_only_;
  bool has_counted_ = false;
  std::chrono::nanoseconds started_;
  Ranking ranking_;
};

}  // namespace berth
