#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/explanation.h"
#include "model/spec.h"
#include "placement/census.h"
#include "placement/filter.h"
#include "placement/fleet.h"
#include "placement/neighbour_tallies.h"
#include "placement/rank.h"
#include "placement/spread_tally.h"

namespace berth {

/// What is to be placed. The rules and the template must outlive whatever is given this.
struct Demand {
  const Rules& rules;
  const PodTemplate& pod;
  Kind kind = Kind::Service;
  int replicas = 1;
  /// The node that has the volume of another deployment that it mounts.
  NodeId lender = kNoNode;
  /// The deployment, and all those around it. Rules of `neighbours` apply only where both are given.
  const Spec* spec = nullptr;
  const NeighbourIndex* index = nullptr;
};

/// The placement rule for one deployment on one fleet: for any node, whether it fits and how it ranks.
/// It sees changes to the fleet's reservations, but must be told of the deployment's pods through `count`.
/// The fleet must outlive it.
class Ranking {
 public:
  /// A `max_per` cap on a label other than `node`.
  struct Cap {
    std::size_t index;
    int most;
    const LabelColumn* column;
    std::vector<int> counts;

    [[nodiscard]] bool allows(ValueId value) const { return value != 0 && counts[value] < most; }
  };

  Ranking(Fleet& fleet, const Demand& demand, const Census& census = {});
  Ranking(const Ranking&) = delete;
  Ranking& operator=(const Ranking&) = delete;

  [[nodiscard]] Fleet& fleet() const { return fleet_; }
  [[nodiscard]] const Demand& demand() const { return demand_; }
  [[nodiscard]] const Strategy& strategy() const { return strategy_; }
  [[nodiscard]] const Filter& filter() const { return filter_; }
  [[nodiscard]] const Probe& probe() const { return probe_; }
  [[nodiscard]] const std::vector<SpreadTally>& spreads() const { return spreads_; }
  [[nodiscard]] const std::vector<Cap>& caps() const { return caps_; }
  /// The caller counts other deployments' pods into these. `count` adds the deployment's own.
  [[nodiscard]] NeighbourTallies& neighbours() { return neighbours_; }
  [[nodiscard]] const NeighbourTallies& neighbours() const { return neighbours_; }
  [[nodiscard]] bool prefers_distinct_nodes() const { return distinct_; }
  [[nodiscard]] Presence presence(NodeId node) const;

  /// Every node whose presence is not zero is among these.
  [[nodiscard]] const NodeSet& counted_nodes() const { return present_; }
  /// Adds to what the node holds; the numbers may be negative.
  void count(NodeId node, Presence change);
  /// Adds that many staying pods.
  void count(NodeId node, int pods) { count(node, {pods, pods, grouped_ ? pods : 0}); }

  /// From now on it ranks for this replica, whose own attachments then apply.
  void focus_on(int replica);
  /// The attachment that the node cannot reach, if any.
  [[nodiscard]] std::optional<Refusal> out_of_reach(NodeId node) const;
  /// The nodes of a block that are the filter's candidates, and that reach the attachments.
  [[nodiscard]] std::uint64_t candidates(std::size_t block) const;

  [[nodiscard]] const std::vector<Filter::Gate>& attachments() const { return attachments_; }

  /// The first check that the node fails, if any.
  [[nodiscard]] std::optional<Refusal> refusal(NodeId node) const;
  /// The same, were the node open.
  [[nodiscard]] std::optional<Refusal> refusal_if_open(NodeId node) const;
  /// The first of the checks after room, which are those that count pods; and whether it has any.
  [[nodiscard]] std::optional<Refusal> refusal_by_counts(NodeId node) const;
  [[nodiscard]] bool counts_pods() const {
    return node_cap_ || !caps_.empty() || !spreads_.empty() || !neighbours_.empty();
  }
  /// Every check that the node fails.
  [[nodiscard]] std::vector<Refusal> all_refusals(NodeId node) const;
  /// The `max_per` cap that rules the node out, if any.
  [[nodiscard]] std::optional<Refusal> capped(NodeId node) const;
  /// The spread whose `max_skew` rules the node out, if any.
  [[nodiscard]] std::optional<Refusal> skewed(NodeId node) const;
  /// Whether `max_per` on the label `node` alone rules it out.
  [[nodiscard]] bool full(NodeId node) const { return node_cap_ && presence(node).live >= node_cap_->most; }
  /// Whether a cap on a label that it shares with other nodes, or `max_skew`, rules it out.
  [[nodiscard]] bool crowded(NodeId node) const;
  /// A counter that rises whenever the emptiest value of a spread with `max_skew` changes its count. That can allow or
  /// rule out nodes whose own counts did not change.
  [[nodiscard]] std::uint64_t skew_turn() const;

  /// The resource score.
  [[nodiscard]] double score(NodeId node) const {
    return strategy_.preset == Preset::LeastWaste ? fleet_.waste_score(node, demand_.pod.resources)
                                                  : probe_.score(node);
  }
  /// Reserves one more pod on the node, and returns the GPUs that it gets. The pod is not counted.
  std::vector<int> reserve(NodeId node) const;  // NOLINT(modernize-use-nodiscard): a caller may not need them.
  [[nodiscard]] Merit merit(NodeId node) const { return merit(node, score(node)); }
  [[nodiscard, gnu::always_inline]] Merit merit(NodeId node, double score) const {
    Merit result{
        Merit::kNotPreferred,
        affinity_.empty() ? std::int16_t{0} : affinity_[affinity_label_ != nullptr ? affinity_label_->of(node) : node],
        0,
        score,
        probe_.order[node],
        node};
    if (node == filter_.preferred()) result.lead = 0;
    if (marks_failures_ && fleet_.failing().has(node)) ++result.marks;
    if (present_.has(node)) add_presence(result);
    return result;
  }
  /// Whether the merit is the best possible on the lines above the resource score, the preferred node aside.
  [[nodiscard]] bool unbeatable_but_for_score(const Merit& merit) const {
    return merit.lead <= Merit::kNotPreferred && merit.affinity == best_affinity_ && merit.marks == 0;
  }
  /// Completes a merit with what the spreads say of its node.
  [[nodiscard]] Rank rank(const Merit& merit) const;
  [[nodiscard]] Rank rank(NodeId node) const { return rank(merit(node)); }
  /// Rule scores are whole multiples of a fraction. This is the value that stands for a rule score of 1.
  [[nodiscard]] Exact unit() const { return unit_; }
  /// The fewest `zero_shares` that a node could have now, and the highest rule score that it could then have.
  [[nodiscard]] int least_zero_shares() const;
  [[nodiscard]] Exact best_rule_score() const;
  /// The eligible nodes that match less weight of affinities than others do. It is empty where listing them would cost
  /// too much.
  [[nodiscard]] NodeSet behind_on_affinities() const;
  /// An upper bound on the absolute value of any rule score.
  [[nodiscard]] double rule_score_reach() const;
  /// What the spreads alone add to the rule score.
  [[nodiscard]] Exact spread_score(NodeId node) const;

  /// The parts of the resource score.
  [[nodiscard]] Weights terms(NodeId node) const;
  /// The first line of the rule on which the two differ.
  [[nodiscard]] RuleLine deciding_line(NodeId a, NodeId b) const;
  /// `nodes` is the winner, then the runners-up. A Narrator adds the sentences.
  [[nodiscard]] Explanation explain(std::span<const NodeId> nodes) const;

 private:
  /// A Presence that may be left uninitialised.
  using Counts = std::array<int, 3>;

  void weigh_affinities();
  void weigh_values(const LabelColumn& column);
  void tally_spreads();

  void add_presence(Merit& merit) const;
  [[nodiscard]] Standing standing(NodeId node) const;

  Fleet& fleet_;
  Demand demand_;
  Strategy strategy_;
  Filter filter_;
  Probe probe_;
  bool grouped_;
  bool distinct_;
  bool marks_failures_;

  /// By node. Only the entries of the nodes in `present_` are ever touched, so its size costs nothing.
  std::unique_ptr<Counts[]> census_;
  NodeSet present_;
  /// By node or, where all of them name values of one label, by that label's ValueId. Empty without affinities.
  std::vector<std::int16_t> affinity_;
  const LabelColumn* affinity_label_ = nullptr;
  std::int16_t best_affinity_ = 0;
  std::vector<SpreadTally> spreads_;
  Exact unit_ = 1;
  std::vector<Cap> caps_;
  std::optional<Cap> node_cap_;
  NeighbourTallies neighbours_;
  std::vector<Filter::Gate> attachments_;
};

}  // namespace berth
