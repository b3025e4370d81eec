#include "placement/neighbour_tallies.h"

#include <algorithm>
#include <climits>
#include <utility>

namespace berth {
namespace {

/// More pods than this on one value add no more to a rule score, which keeps it within its integer.
constexpr int kMostPodsScored = 1000;

/// The nodes over which a rule of EvenWith compares.
NodeSet scope_of(const NeighbourRule& rule, Fleet& fleet, const Filter& filter, const Rules& rules) {
  NodeSet nodes = rule.usable_nodes_only ? fleet.open() : fleet.workers();
  for (const NeighbourRule& each : rules.neighbours) {
    if (each.relation == Relation::EvenWith)
      nodes.keep(*fleet.labels().matching({each.attribute, Operator::IsSet, {}}));
  }
  for (const Filter::Gate& gate : filter.gates()) {
    const Check check = gate.refusal.check;
    const bool is_taint = check == Check::Taint || check == Check::EvictingTaint;
    const bool is_constraint =
        check == Check::Pool || check == Check::Datacenter || check == Check::Constraint || check == Check::AnyOf;
    if ((is_taint && rule.usable_nodes_only) || (is_constraint && !rule.ignores_constraints)) nodes.keep(*gate.passing);
  }
  return nodes;
}

}  // namespace

NeighbourTally::NeighbourTally(const NeighbourRule& rule, const LabelColumn& column, const Spec* objector,
                               bool counts_own)
    : rule_(&rule), column_(&column), objector_(objector), counts_own_(counts_own) {}

void NeighbourTally::add(NodeId node, NeighbourPods pods) {
  const bool is_even = rule_->relation == Relation::EvenWith;
  if (!has_label(node) || (is_even && !scope_->nodes.has(node))) return;
  const int change = is_even || !rule_->is_required()    ? pods.staying
                     : rule_->relation == Relation::Near ? pods.running
                                                         : pods.live;
  counts_[column_->of(node)] += change;
  total_ += change;
  if (change != 0) fewest_.reset();
}

int NeighbourTally::skew_with_one_more(NodeId node) const {
  if (!fewest_) {
    const bool has_too_few = std::cmp_less(scope_->values, std::max(1, rule_->min_values));
    int fewest = has_too_few || counts_.size() < scope_->values ? 0 : INT_MAX;
    for (auto value = counts_.begin(); value != counts_.end() && fewest > 0; ++value)
      fewest = std::min(fewest, value->second);
    fewest_ = fewest;
  }
  return beside(node) + (counts_own_ ? 1 : 0) - *fewest_;
}

int NeighbourTally::score_of(int pods) const {
  return (rule_->relation == Relation::Near ? rule_->weight : -rule_->weight) * std::min(pods, kMostPodsScored);
}

int NeighbourTally::best_score() const {
  if (rule_->relation != Relation::Near || rule_->is_required()) return 0;
  int most = 0;
  for (const auto& [value, pods] : counts_) most = std::max(most, pods);
  return score_of(most);
}

NeighbourTallies::NeighbourTallies(Fleet& fleet, const Filter& filter, const Spec& own, const NeighbourIndex& index) {
  for (const NeighbourRule& rule : own.rules.neighbours) {
    for (const Spec* other : index.selected(rule.pods, own)) others_[other].push_back(tallies_.size());
    tallies_.emplace_back(rule, fleet.labels().column(rule.attribute), nullptr, rule.pods.selects(own, own.project));
    if (rule.relation == Relation::EvenWith) tallies_.back().limit_to(scope_of(rule, fleet, filter, own.rules));
  }
  for (const auto& [objector, rule] : index.objections_to(own)) {
    others_[objector].push_back(tallies_.size());
    tallies_.emplace_back(*rule, fleet.labels().column(rule->attribute), objector, false);
  }
}

void NeighbourTallies::count(const Spec& other, NodeId node, NeighbourPods pods) {
  const auto found = others_.find(&other);
  if (found == others_.end()) return;
  for (const std::size_t i : found->second) tallies_[i].add(node, pods);
}

void NeighbourTallies::count_own(NodeId node, Presence pods) {
  for (NeighbourTally& tally : tallies_) {
    if (tally.counts_own()) tally.add(node, {pods.live, pods.live, pods.staying});
  }
}

bool NeighbourTallies::allows(const NeighbourTally& tally, NodeId node) const {
  const NeighbourRule& rule = tally.rule();
  if (!rule.is_required()) return true;
  if (rule.relation == Relation::AwayFrom) return tally.beside(node) == 0;
  if (!tally.has_label(node)) return false;
  if (rule.relation == Relation::EvenWith) return tally.skew_with_one_more(node) <= rule.max_skew;
  // Of pods that must be near each other, the first may go anywhere.
  const auto has_company = [](const NeighbourTally& each) {
    return each.rule().relation == Relation::Near && each.rule().is_required() && each.counts_own() && each.total() > 0;
  };
  return tally.beside(node) > 0 || (tally.counts_own() && std::ranges::none_of(tallies_, has_company));
}

std::optional<Refusal> NeighbourTallies::refusal(NodeId node) const {
  for (std::size_t i = 0; i < tallies_.size(); ++i) {
    if (!allows(tallies_[i], node)) return Refusal{Check::Neighbour, i};
  }
  return std::nullopt;
}

int NeighbourTallies::score(NodeId node) const {
  int sum = 0;
  for (const NeighbourTally& tally : tallies_) sum += tally.score(node);
  return sum;
}

int NeighbourTallies::best_score() const {
  int sum = 0;
  for (const NeighbourTally& tally : tallies_) sum += tally.best_score();
  return sum;
}

}  // namespace berth
