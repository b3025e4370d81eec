#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "control/reconcile/destination.h"

namespace berth {

/// Sums of fractions that are equal on paper may differ by this.
constexpr double kSlack = 1e-9;

/// The moves of one round of rebalancing, and the load that they will leave once they and all others have finished.
/// Each move is planned in the cluster as it is chosen, so that later ones see it.
class LoadPlan {
 public:
  /// A pod that may be moved, where the plan has it so far.
  struct Piece {
    /// The pod that runs now.
    const Pod* pod;
    NodeId node;
    /// The larger of its request and its measured use.
    Resources weight;
  };
  struct Mark {
    Cluster::Savepoint savepoint;
    std::size_t steps;
  };

  /// With `rested_only`, a pod that was moved in the last 30 minutes stays.
  LoadPlan(Cluster& cluster, bool rested_only);

  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  [[nodiscard]] double utilisation(NodeId node) const { return utilisation_with(node, {}, 0); }
  [[nodiscard]] double utilisation_with(NodeId node, const Resources& weight, int times) const;
  /// The nodes that take pods, emptiest first.
  [[nodiscard]] const std::set<std::pair<double, NodeId>>& by_load() const { return by_load_; }
  /// Whether waiting alone could free a move: a pod is resting, or crashes are still held against a node.
  [[nodiscard]] bool time_matters() const { return time_matters_; }
  /// Of all the nodes that take pods, as one.
  [[nodiscard]] double mean_utilisation() const;
  /// The pods that the node will have, system pods aside.
  [[nodiscard]] int tenants(NodeId node) const { return tenants_[node]; }

  [[nodiscard]] std::vector<Piece> pieces_on(NodeId node) const;
  [[nodiscard]] std::vector<Piece> pieces_of(const DeploymentEntry& deployment) const;

  /// One piece lifted from its node, to see where else it could go. Nothing may change while it lives.
  class Lift {
   public:
    Lift(LoadPlan& plan, const Piece& piece);
    [[nodiscard]] Ranking& ranking() { return view_.ranking(); }
    [[nodiscard]] const Rank& here() const { return here_; }
    /// The node's rank, if the pod fits there, ranks no worse by lines 1 to 6, and leaves it within the threshold.
    [[nodiscard]] std::optional<Rank> rank_if_allowed(NodeId node);

   private:
    LoadPlan& plan_;
    const Piece& piece_;
    PlacementView& view_;
    PlacementView::Without lifted_;
    NodeSet avoided_;
    Rank here_;
  };

  /// Moving a piece again changes the move that was planned for it.
  void move(const Piece& piece, NodeId to, const std::string& why);
  [[nodiscard]] Mark mark() { return {cluster_.savepoint(), steps_.size()}; }
  void undo(const Mark& mark);
  /// Goes up with every call of `move`.
  [[nodiscard]] std::size_t steps() const { return steps_.size(); }
  [[nodiscard]] std::vector<PlannedMove> moves() const;

 private:
  struct Step {
    Piece piece;
    NodeId to;
    std::string why;
  };

  /// Counts the moves that are under way as done.
  void weigh(const NodeEntry& node);
  /// Notes the nodes that its pods must keep off, and whether anything there wears off with time.
  void recall_failures(const NodeEntry& node);

  [[nodiscard]] Resources weight_of(const Pod& pod) const;
  [[nodiscard]] std::optional<Piece> piece_at(const Pod& pod) const;
  [[nodiscard]] const Pod& seat_of(const Piece& piece) const;
  void shift(const Resources& weight, NodeId from, NodeId to);
  PlacementView& view_of(const std::string& deployment);

  Cluster& cluster_;
  bool rested_only_;
  bool time_matters_ = false;
  /// Pods with a higher id were made by this plan.
  PodId last_earlier_;
  /// The deployments whose budget has no room for a move.
  std::set<std::string> starved_;
  /// By deployment, the nodes that it is not to be moved to.
  std::map<std::string, NodeSet> shunned_;
  std::vector<Resources> load_;
  std::vector<int> tenants_;
  std::set<std::pair<double, NodeId>> by_load_;
  std::vector<Step> steps_;
  std::map<std::string, std::unique_ptr<PlacementView>> views_;
};

}  // namespace berth
