#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "control/state/cluster.h"
#include "placement/placer.h"
#include "placement/ranking.h"

namespace berth {

/// The rules that are in force for the deployment: none in `single` mode.
[[nodiscard]] const Rules& rules_of(const Cluster& cluster, const Deployment& deployment);

/// Whether the pod counts for spreads, groups and marks.
[[nodiscard]] bool is_staying(const Pod& pod, const Deployment& owner);

/// The placement rule applied to one deployment of a cluster, as its pods stand.
/// The deployment's record and the nodes' records must not change while it lives. Changes to pods are told to it.
class PlacementView {
 public:
  /// For pods of the version that new pods run.
  PlacementView(Cluster& cluster, const DeploymentEntry& deployment)
      : PlacementView(cluster, deployment, deployment.record.version_to_run()) {}
  PlacementView(Cluster& cluster, const DeploymentEntry& deployment, int version);
  /// With the holders of every version counted as staying, and no others: for choosing who leaves.
  struct HoldersOnly {};
  PlacementView(Cluster& cluster, const DeploymentEntry& deployment, HoldersOnly);

  [[nodiscard]] Ranking& ranking() { return ranking_; }
  [[nodiscard]] const Deployment& deployment() const { return deployment_; }

  /// Counts a pod in, or with -1 out, as its record now stands.
  void count(const Pod& pod, int times = 1);
  /// Keeps the counts right across a change to pods. Each may be erased by it.
  template <class Change>
  void update(std::initializer_list<PodId> pods, Change change) {
    for (const PodId id : pods) count_if_there(id, -1);
    change();
    for (const PodId id : pods) count_if_there(id, 1);
  }

  /// Takes a pod out of the reckoning for as long as it lives. The pod must not change meanwhile.
  class Without {
   public:
    enum class Extent {
      /// It is leaving, and so counts for no spread, group or mark.
      Staying,
      /// It is being replaced on another node, and so counts for no cap either.
      Counts,
      /// It is gone, and its room is free.
      Everything,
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
  };

  /// The first check that the node fails. Unlike the ranking's, it lets a `bound` replica take a master.
  [[nodiscard]] std::optional<Refusal> refusal(const NodeEntry& node, bool bound) const;
  /// `n1 is short of memory (...)`.
  [[nodiscard]] std::string describe(const NodeEntry& node, Refusal refusal) const;
  /// The best node for a pod of a replica that had to leave the nodes in `left`.
  [[nodiscard]] std::optional<Choice> choose(const std::vector<Departure>& left, const NodeSet& excluded = {});

  /// Starts the clock of the next decision. Making the view starts it too.
  void restart_clock();
  /// Adds a decision to the history. `choice` is null where nothing fitted, and `reason` then says why.
  void record(const Pod& pod, Choice* choice, std::string reason = "");

 private:
  [[nodiscard]] Census take_census(const DeploymentEntry& deployment) const;
  [[nodiscard]] Presence presence_of(const Pod& pod) const;
  void count_if_there(PodId id, int times);

  Cluster& cluster_;
  const Deployment& deployment_;
  bool holders_only_;
  std::chrono::nanoseconds started_;
  Ranking ranking_;
};

}  // namespace berth
