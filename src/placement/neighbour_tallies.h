#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <optional>
#include <vector>

#include "placement/census.h"
#include "placement/filter.h"
#include "placement/neighbour_index.h"

namespace berth {

/// A change to the pods of one deployment on one node. The numbers may be negative.
struct NeighbourPods {
  /// Those that take room, which a required `away_from` counts.
  int live = 0;
  /// Those that have started and are not stopping, which a required `near` counts.
  int running = 0;
  /// Those that are expected to remain, which the other rules count.
  int staying = 0;
};

/// For one rule of `neighbours`, how many of the pods that it is about are on each value of its label.
class NeighbourTally {
 public:
  /// `objector` is null for one of the deployment's own rules.
  NeighbourTally(const NeighbourRule& rule, const LabelColumn& column, const Spec* objector, bool counts_own);

  [[nodiscard]] const NeighbourRule& rule() const { return *rule_; }
  [[nodiscard]] const Spec* objector() const { return objector_; }
  /// Whether the deployment's own pods are among those counted.
  [[nodiscard]] bool counts_own() const { return counts_own_; }
  [[nodiscard]] bool has_label(NodeId node) const { return column_->of(node) != 0; }
  [[nodiscard]] int beside(NodeId node) const { return count_on(column_->of(node)); }
  [[nodiscard]] int total() const { return total_; }

  /// For EvenWith: only these nodes' values and pods count.
  void limit_to(const NodeSet& nodes) { scope_ = column_->found_among(nodes); }
  void add(NodeId node, NeighbourPods pods);
  /// For EvenWith: how far one more pod on the node would put its value above the emptiest.
  [[nodiscard]] int skew_with_one_more(NodeId node) const;
  /// For a preference: what it adds to the rule score, and the most that it adds for any node.
  [[nodiscard]] int score(NodeId node) const { return score_of(beside(node)); }
  [[nodiscard]] int best_score() const;

 private:
  [[nodiscard]] int score_of(int pods) const;
  [[nodiscard]] int count_on(ValueId value) const {
    const auto found = counts_.find(value);
    return found == counts_.end() ? 0 : found->second;
  }

  const NeighbourRule* rule_;
  const LabelColumn* column_;
  const Spec* objector_;
  bool counts_own_;
  /// Only the values that have held a pod. Nodes without the label hold none.
  boost::unordered_flat_map<ValueId, int> counts_;
  int total_ = 0;
  std::shared_ptr<const LabelColumn::Found> scope_;
  mutable std::optional<int> fewest_;
};

/// The rules of `neighbours` that bear on one deployment: its own, and other deployments' objections to it.
class NeighbourTallies {
 public:
  NeighbourTallies() = default;
  /// No pod is counted yet. The specs of the index must outlive it.
  NeighbourTallies(Fleet& fleet, const Filter& filter, const Spec& own, const NeighbourIndex& index);

  [[nodiscard]] bool empty() const { return tallies_.empty(); }
  [[nodiscard]] const std::vector<NeighbourTally>& all() const { return tallies_; }
  /// The other deployments whose pods are to be counted, in no certain order, each with the tallies that count them.
  [[nodiscard]] const std::map<const Spec*, std::vector<std::size_t>>& others() const { return others_; }

  /// A deployment that no rule is about is ignored.
  void count(const Spec& other, NodeId node, NeighbourPods pods);
  void count_own(NodeId node, Presence pods);

  [[nodiscard]] bool allows(const NeighbourTally& tally, NodeId node) const;
  /// The first required rule that the node fails.
  [[nodiscard]] std::optional<Refusal> refusal(NodeId node) const;
  /// What the preferences add to the rule score, and an upper bound on that.
  [[nodiscard]] int score(NodeId node) const;
  [[nodiscard]] int best_score() const;

 private:
  std::vector<NeighbourTally> tallies_;
  std::map<const Spec*, std::vector<std::size_t>> others_;
};

}  // namespace berth
